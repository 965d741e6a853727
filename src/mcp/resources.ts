export interface ResourceEntry {
  /** The resource is offered only while this tool is on. */
  tool: string;
  /** The fields of that tool's result that the resource holds. Default: all. */
  fields?: string[];
  listing: { uri: string; name: string; title: string; description: string; mimeType: string };
}

function listing(name: string, title: string, description: string): ResourceEntry["listing"] {
  return { uri: `purser://${name}`, name, title, description, mimeType: "application/json" };
}

/** Each is a reading tool's result, so guardrails and redaction apply to it too. */
export const RESOURCES: ResourceEntry[] = [
  {
    tool: "get_wallet",
    listing: listing("wallet", "Wallet", "The wallet's address and network, and whether it can sign."),
  },
  {
    tool: "get_wallet",
    fields: ["network", "policy", "limits", "recipients", "maxFee", "overLimit"],
    listing: listing("policy", "Spending policy", "The owner's limits, and what is left of them today."),
  },
  {
    tool: "get_operations",
    listing: listing("operations", "Recent operations", "The journal's latest operations, each in its current state."),
  },
];
