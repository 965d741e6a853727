import { catalogue } from "../src/actions/catalogue.ts";
import { SIGNING_INPUT, SIGNING_OUTPUT } from "../src/actions/fields.ts";
import { prompts } from "../src/actions/prompts.ts";
import { listingOf } from "../src/actions/schemas.ts";
import { DEFAULT_TOOLSETS } from "../src/actions/toolsets.ts";
import { RESOURCES } from "../src/mcp/resources.ts";

const code = (text) => `\`${text}\``;
const row = (cells) => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
const table = (head, rows) => [row(head), `|${"---|".repeat(head.length)}`, ...rows.map(row)].join("\n");

const CONVENTIONS = `## Arguments and results

- An unknown argument is an error. \`null\` or \`""\` means absent. A number, boolean or array may be sent as its JSON text.
- An amount is decimal text in whole tokens, or \`all\`. It is never rounded. A JSON number is taken up to 15 significant digits.
- A token is a mint address, \`SOL\`, or a symbol from a short built-in list. An address may be an explorer link.
- A result is whole in both \`content\` and \`structuredContent\`, and names its \`network\`. An error reads \`CODE: what is wrong. What to do.\`

A tool that signs also takes \`dryRun\` (simulate only) and \`idempotencyKey\` (a repeat returns the first outcome). It returns ${Object.keys(SIGNING_OUTPUT).map(code).join(", ")}.

${table(
  [code("status"), "Meaning", code("isError")],
  [
    [code("confirmed"), "Landed and succeeded", "no"],
    [code("preview"), "Simulated; nothing was signed", "no"],
    [code("needs_approval"), "Waits for the owner. Repeat the call after approval", "no"],
    [code("pending"), "Sent, and the outcome is not yet known. Do not pay again", "no"],
    [code("failed"), "Landed with an error; the fee was paid", "yes"],
    [code("expired"), "Proven never to land; safe to try again", "yes"],
    [code("declined"), "The owner said no", "yes"],
  ],
)}`;

function typeOf(property) {
  if (property.enum) return property.enum.map(code).join(", ");
  const isRange = property.minimum !== undefined && property.maximum !== undefined;
  return isRange ? `${property.minimum} to ${property.maximum}` : property.type;
}

function describeTool(action) {
  const { inputSchema, outputSchema } = listingOf(action).tool;
  const signs = action.kind === "write";
  const rows = Object.entries(inputSchema.properties)
    .filter(([name]) => !(signs && name in SIGNING_INPUT))
    .map(([name, property]) => {
      const fallback = property.default === undefined ? "optional" : `default ${code(property.default)}`;
      return [
        code(name),
        typeOf(property),
        inputSchema.required?.includes(name) ? "required" : fallback,
        property.description,
      ];
    });
  const fields = Object.keys(outputSchema.properties).filter((name) => name in action.output);
  return [
    `### ${action.name}`,
    signs ? `**Signs.** ${action.description}` : action.description,
    rows.length > 0 && table(["Argument", "Type", "", "Meaning"], rows),
    fields.length > 0 && `${signs ? "Also returns" : "Returns"} ${fields.map(code).join(", ")}.`,
    action.examples?.map(({ request, input }) => `- "${request}" ${code(JSON.stringify(input))}`).join("\n"),
  ].filter(Boolean);
}

export function toolReference() {
  const toolsets = [...new Set(catalogue.map(({ toolset }) => toolset))].map((name) => ({
    name,
    actions: catalogue.filter(({ toolset }) => toolset === name),
  }));
  const index = toolsets.map(({ name, actions }) => [
    code(name),
    DEFAULT_TOOLSETS.includes(name) ? "on" : "off",
    actions.map((action) => `[${action.name}](#${action.name})`).join(", "),
  ]);
  const sections = [
    "# Tools",
    "<!-- Generated from the catalogue by `npm run docs`. Do not edit. -->",
    "`PURSER_TOOLSETS` chooses toolsets or single tools, as in `default,staking` or `all`.",
    table(["Toolset", "Default", "Tools"], index),
    CONVENTIONS,
    ...toolsets.flatMap(({ name, actions }) => [`## Toolset ${name}`, ...actions.flatMap(describeTool)]),
    "## Prompts",
    table(
      ["Prompt", "Arguments", "Purpose"],
      prompts.map((prompt) => [
        code(prompt.name),
        prompt.arguments.map(({ name }) => code(name)).join(", "),
        prompt.description,
      ]),
    ),
    "## Resources",
    table(
      ["URI", "Holds", "Offered with"],
      RESOURCES.map(({ listing, tool }) => [code(listing.uri), listing.description, code(tool)]),
    ),
  ];
  return `${sections.join("\n\n")}\n`;
}
