import { readFileSync } from "node:fs";
import { PublicKey } from "@solana/web3.js";
import { describe, expect, test } from "vitest";
import { getAccount } from "../../src/chain/accounts.ts";
import { defineRead, z } from "../../src/index.ts";
import { findExposures } from "../../src/spend/exposure/exposed-accounts.ts";
import { replayWallet } from "../multisig/replay.ts";
import { createMint } from "../support/mints.ts";
import { newAddress, openNode } from "../support/nodes.ts";
import { decideAsOwner } from "../support/owner.ts";
import { startPrices } from "../support/prices.ts";
import { newHome } from "../support/purser.ts";
import { startRelay } from "../support/relay.ts";
import { meteoraCalls, REPLAYS } from "./replay.ts";

const { before: first, steps } = JSON.parse(readFileSync(REPLAYS, "utf8"));
const [opening, buying, adding, claiming, closing] = steps;
const [coin, pool] = [opening.input.tokenA, adding.input.pool];
const accountsIn = (calls) => calls.flatMap((call) => call.split(" ").slice(0, -1));
const hexOf = (address) => new PublicKey(address).toBuffer().toString("hex");

/**
 * A chain as it stood before a step, where simulating Meteora gives the accounts that the real program left. A new
 * position has another NFT each time, so its addresses take the place of the recorded ones.
 */
async function replay(step, usd = "1", extensions = undefined) {
  const [node, prices] = [await openNode("sandbox"), await startPrices()];
  await node.advanceEpochs(1);
  for (const [address, text] of Object.entries({ ...first, ...steps[steps.indexOf(step) - 1]?.after })) {
    const [lamports, owner, data] = text.split(" ");
    node.setAccount(address, { lamports, owner, data: Buffer.from(data, "base64") });
  }
  const [relay, simulated] = [await startRelay(node), new Set()];
  relay.fault = ({ method, params }) => {
    const calls = method === "simulateTransaction" ? meteoraCalls(params[0]) : [];
    if (calls.length === 0) return undefined;
    const renamed = step === opening ? [1, 2, 6].map((at) => [accountsIn(calls)[at], accountsIn(step.calls)[at]]) : [];
    const asRecorded = (text) => renamed.reduce((all, [now, then]) => all.replaceAll(now, then), text);
    for (const call of calls) simulated.add(asRecorded(call));
    const accounts = params[1].accounts.addresses.map((address) => {
      const [lamports, owner, data] = step.after[asRecorded(address)]?.split(" ") ?? [];
      if (!owner) return null;
      const recorded = Buffer.from(data, "base64").toString("hex");
      const hex = renamed.reduce((all, [now, then]) => all.replaceAll(hexOf(then), hexOf(now)), recorded);
      const bytes = Buffer.from(hex, "hex").toString("base64");
      return { lamports: Number(lamports), owner, data: [bytes, "base64"], executable: false, rentEpoch: 0 };
    });
    const value = { err: null, logs: [], unitsConsumed: 50_000, innerInstructions: [], accounts };
    return { result: { context: { slot: 1 }, value } };
  };
  if (usd) prices.listed[coin] = { usd };
  const settings = { PURSER_HOME: newHome(), RPC_URL: relay.url, ...prices.settings };
  const purser = await node.start(settings, { wallet: replayWallet(), extensions });
  /** The warnings of a preview, which say why the owner would be asked. */
  async function judged(policy = {}, sol = "11", coins = "1000") {
    purser.setPolicy({ limits: { SOL: { perOperation: sol }, [coin]: { perOperation: coins } }, ...policy });
    const { summary, warnings } = await purser.call(step.tool, { ...step.input, dryRun: true });
    expect(summary).toBe(step.summary);
    expect([...simulated]).toEqual(step.calls);
    return warnings.join(" ");
  }
  return { purser, judged };
}

describe("the calls are those that the real program took", () => {
  test.each([opening, adding])("$tool counts both tokens, and is bound by buy", async (step) => {
    const { judged } = await replay(step);
    expect(await judged({ recipients: [] })).not.toContain("approval");
    // A deposit counts at the most that it can take, which is more than this one does.
    expect(await judged({}, step === adding ? "1.022" : "10")).toContain("owner's approval");
    expect(await judged({}, "11", "99")).toContain("owner's approval");
    expect(await judged({ buy: ["SOL"] })).toMatch(new RegExp(`approval.*It buys.*${coin}`));
  });

  test.each([opening, adding])("$tool with a token that has no price is a payment to the pool", async (step) => {
    const { judged } = await replay(step, null);
    expect(await judged({ recipients: [], buy: "any" })).toMatch(new RegExp(`approval.*It pays ${pool}`));
    expect(await judged({ recipients: [pool] })).not.toContain("approval");
    expect(await judged()).toMatch(/^(?!.*approval).*has no dependable market price/);
  });

  test("a price far from the market's is told, and put to the owner", async () => {
    const warnings = await (await replay(opening, "1.06")).judged();
    expect(warnings).toContain(`far from the market's, which is 0.0106 SOL for each ${coin}`);
    expect(warnings).toContain("owner's approval");
  });

  test("a swap through the pool is quoted and judged as any other", async () => {
    const { purser, judged } = await replay(buying);
    expect(await judged({ recipients: [] })).not.toContain("approval");
    expect(await judged({ buy: ["SOL"] })).toContain("It buys");
    expect(await judged({ maxPriceImpactPercent: 1 })).toContain("price impact of 1.2376%");
    const quote = { network: "localnet", expectedReceived: "9.876237", route: ["Meteora DAMM v2"] };
    expect(await purser.call("get_swap_quote", buying.input)).toMatchObject(quote);
  });

  test.each([claiming, closing])("taking out $input.percent counts only its fee, and buys nothing", async (step) => {
    const { judged } = await replay(step, null);
    expect(await judged({ recipients: [], buy: [] }, "0.001", "0")).not.toContain("approval");
  });
});

test("the position reads as the program left it, and bad input is refused", async () => {
  const { purser } = await replay(claiming);
  const { positions } = await purser.call("get_portfolio");
  const holdings = [{ token: coin, amount: expect.stringMatching(/^1090\.11/) }, { token: "SOL" }];
  expect(positions).toMatchObject([{ protocol: "Meteora DAMM v2", kind: "pool", address: pool, holdings }]);
  const statement = await purser.call("get_statement", { since: "2000-01-01", until: "2100-01-01" });
  expect(statement.positions).toMatchObject([{ address: pool, holdings }]);
  expect((await purser.call("inspect_address", { address: pool })).summary).toContain("0% of its liquidity locked");
  for (const [tool, input, refusal] of [
    ["create_pool", opening.input, `already have pool ${pool}`],
    ["create_pool", { ...opening.input, tokenA: "WSOL" }, "tokenA and tokenB are the same token"],
    ["add_liquidity", { ...adding.input, token: newAddress() }, `Give ${coin} or SOL`],
    ["add_liquidity", { ...adding.input, amount: "900000" }, "INSUFFICIENT_FUNDS"],
    ["add_liquidity", { ...adding.input, pool: coin }, "is not a Meteora DAMM v2 pool"],
    ["remove_liquidity", { pool, percent: 101 }, "percent"],
  ])
    expect(await purser.refusal(tool, input)).toContain(refusal);
});

test("a swap's route that is given a position could empty it for its NFT's holder, so that is an exposure", async () => {
  const address = accountsIn(adding.calls)[1];
  const exposures = defineRead({
    name: "exposures",
    title: "Exposures",
    description: "The powers that a signature has over the position.",
    toolset: "extras",
    input: { signer: z.string() },
    output: { powers: z.array(z.string()) },
    async run({ signer }, { chain }) {
      const before = await getAccount(chain, address);
      const found = await findExposures(chain, signer, [{ address, before, after: before }], [address]);
      return { powers: found.map(({ power }) => power) };
    },
  });
  const { purser } = await replay(adding, "1", { actions: [exposures] });
  expect((await purser.call("exposures", { signer: purser.address })).powers).toEqual(["NFT holder"]);
  expect((await purser.call("exposures", { signer: newAddress() })).powers).toEqual([]);
});

test("sending or burning a position's NFT is put to the owner as what it is, whatever its limit", async () => {
  const { purser } = await replay(adding);
  const [token, position] = [1, 6].map((at) => accountsIn(opening.calls)[at]);
  purser.setPolicy({ limits: { SOL: { perDay: "1" }, [token]: { perDay: "1" } } });
  for (const [tool, input] of [
    ["transfer", { to: newAddress() }],
    ["burn_tokens", {}],
  ]) {
    const { status, operationId } = await purser.call(tool, { ...input, token, amount: "1" });
    expect(status).toBe("needs_approval");
    const { reasons } = await decideAsOwner(purser, operationId, false);
    expect(reasons.join(" ")).toContain(`token ${token}, which controls Meteora DAMM v2 position ${position}`);
  }
});

test("without the program, create_pool says how to get it", async () => {
  const node = await openNode("sandbox");
  const purser = await node.start();
  const mint = await createMint(node, purser.wallet);
  await mint.give(purser.address, 10n ** 9n);
  const text = await purser.refusal("create_pool", { ...opening.input, tokenA: mint.address });
  expect(text).toMatch(/PURSER_SANDBOX_FORK=true.*sandbox load/);
});
