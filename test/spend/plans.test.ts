import { describe, expect, test } from "vitest";
import { defineWrite } from "../../src/actions/define.ts";
import { newAddress, openNode, SOL } from "../support/nodes.ts";
import { startRelay } from "../support/relay.ts";
import { pay } from "../transactions/foreign.ts";

const node = await openNode("sandbox");
const relay = await startRelay(node, { cluster: "mainnet" });
let planOf;
const scripted = defineWrite({
  name: "scripted",
  title: "Scripted",
  description: "Runs the test's plan.",
  toolset: "extras",
  input: {},
  output: {},
  plan: async () => ({ summary: "A plan.", details: {}, ...planOf }),
});
const purser = await node.start({ RPC_URL: relay.url }, { extensions: { actions: [scripted] } });
const [me, stranger] = [purser.wallet.publicKey, newAddress()];
const LIMITS = { limits: { SOL: { perDay: "50" } } };

let calls = 0;
function run(plan, policy = LIMITS, how = "call") {
  planOf = plan;
  purser.setPolicy(policy);
  return purser[how]("scripted", { idempotencyKey: `call ${calls++}` });
}

describe("a plugin's plan on mainnet, within the limits", () => {
  const intent = { spends: { SOL }, recipients: [stranger] };
  const step = { instructions: [pay(me, stranger, SOL)], intent };

  test.each([
    ["a misspelt field", { steps: [step], concern: ["Look first."] }, /at plan: Unrecognized key: "concern"/],
    ["a sentence for a list", { steps: [step], doubts: "Look first." }, /at plan.doubts: .*expected array/],
    ["a misspelt intent", { steps: [{ ...step, intent: { ...intent, receive: {} } }] }, /steps.0.intent: .*"receive"/],
    [
      "an impact that is no number",
      { steps: [step], exchange: { slippageBps: 1, priceImpactPercent: Number.NaN } },
      /exchange/,
    ],
    ["steps beside a transaction", { steps: [step], transaction: new Uint8Array(1) }, /only one of/],
  ])("with %s is refused", async (_, plan, cause) => {
    expect(await run(plan, LIMITS, "refusal")).toMatch(cause);
    expect(await node.lamports(stranger)).toBe(0n);
  });
});
