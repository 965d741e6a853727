import { expect } from "vitest";
import { parseAmount, toBaseUnits } from "../../src/core/amounts.ts";
import { dice } from "../oracle/dice.ts";
import { newAddress } from "../support/nodes.ts";
import { newHome } from "../support/purser.ts";
import { startRelay } from "../support/relay.ts";

// Trials that every protocol with a receipt token must pass.

const unitsOf = (amount, decimals) => toBaseUnits(parseAmount(amount, { allowZero: true }), decimals);

/**
 * Each call meets the fault as it is sent, and is then repeated. `held()` reads the chain, and must then give the
 * call's third item: so it ran, and ran once.
 */
export async function expectPaidOnce(node, wallet, fault, calls, held) {
  const relay = await startRelay(node);
  const settings = { PURSER_HOME: newHome(), RPC_URL: relay.url };
  const start = () => node.start(settings, { wallet, spawn: true });
  let purser = await start();
  for (const [tool, input, afterwards] of calls) {
    relay.fault = async ({ method, forward }) => {
      if (method !== "sendTransaction") return undefined;
      relay.fault = undefined;
      if (fault !== "killed before the send") await forward();
      if (fault === "the node's reply lost") return { status: 504, text: "" };
      process.kill(purser.pid, "SIGKILL");
      return "reset";
    };
    const keyed = fault === "the node's reply lost" ? { ...input, idempotencyKey: `${tool} ${input.amount}` } : input;
    if (keyed === input) {
      await expect(purser.call(tool, input)).rejects.toThrow(/closed/i);
      purser = await start();
    } else expect(await purser.call(tool, keyed)).toMatchObject({ status: "confirmed" });
    expect(await purser.call(tool, keyed)).toMatchObject({ status: "confirmed" });
    expect(await held()).toEqual(afterwards);
  }
}

export const FAULTS = ["killed before the send", "killed after the send", "the node's reply lost"];

/**
 * A theft oracle. Each seeded draw is a call, a policy that refuses what it does not allow, and what a stranger does
 * between the simulation and the landing. The chain alone then says whether the wallet lost more than was counted,
 * took a token that the policy forbids, or got less than it was promised.
 *
 * `draw(dice, purser)` gives `{ tool, input, from, to, decimals, meddle? }`. Returns how many draws ended in each way.
 */
export async function runOracle(node, name, draws, draw) {
  const relay = await startRelay(node);
  const purser = await node.start({ PURSER_HOME: newHome(), RPC_URL: relay.url });
  const balanceOf = (token) => (token === "SOL" ? node.lamports(purser.address) : node.tokens(purser.address, token));
  const endings = { refused: 0, confirmed: 0, failed: 0 };
  for (let index = 0; index < draws; index++) {
    const seed = `${name} ${process.env.ORACLE_SEED ?? 0} ${index}`;
    const roll = dice(seed);
    const { tool, input, from, to, decimals, meddle } = await draw(roll, purser);
    const [mayBuy, perOperation] = [roll.chance(0.8), roll.pick(["1.5", "10", "10"])];
    const limits = { SOL: { perOperation: "1", perDay: "10000" }, [from]: { perOperation, perDay: "10000" } };
    // With recipients and no buy, only built-in tokens and those with a limit may be bought.
    const forbidding = to === "SOL" || roll.chance(0.5) ? { buy: [from] } : {};
    const buying = mayBuy ? { buy: [to] } : forbidding;
    purser.setPolicy({ limits, recipients: [newAddress()], ...buying, overLimit: "refuse" });
    const counted = async () => (await purser.call("get_wallet")).limits.find(({ token }) => token === from).spentToday;
    const read = async () => [await balanceOf(from), await balanceOf(to), unitsOf(await counted(), decimals)];

    const before = await read();
    relay.fault = async ({ method }) => {
      if (method !== "sendTransaction") return;
      relay.fault = undefined;
      await meddle?.();
    };
    const { structuredContent: result, content } = await purser.raw(tool, { ...input, idempotencyKey: seed });
    const [gainInFrom, gained, spent] = (await read()).map((units, at) => units - before[at]);
    const [lost, told] = [-gainInFrom, `${seed}: ${tool} ${JSON.stringify(input)} gave ${content[0].text}`];
    const ending = result?.status ?? (/rate or fee moved|price moved/.test(content[0].text) ? "failed" : "refused");
    endings[ending]++;
    expect(lost <= spent && lost <= unitsOf(perOperation, decimals), told).toBe(true);
    const fee = unitsOf(result?.fee ?? "0", 9);
    if (ending !== "confirmed") {
      expect(lost <= (from === "SOL" ? fee : 0n) && gained <= 0n, told).toBe(true);
      continue;
    }
    expect(mayBuy && tool !== "send_transaction", told).toBe(true);
    const arrived = gained + (to === "SOL" ? fee : 0n);
    expect([arrived >= unitsOf(result.minReceived, decimals), arrived], told).toEqual([
      true,
      unitsOf(result.received, decimals),
    ]);
  }
  return endings;
}
