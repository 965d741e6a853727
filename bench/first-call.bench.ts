import { setTimeout as sleep } from "node:timers/promises";
import { expect } from "vitest";
import { newAddress, openNode } from "../test/support/nodes.ts";
import { SERVER } from "../test/support/purser.ts";
import { benchmark, median, millisecondsOf, sideBySide } from "./support/figures.ts";
import { BASELINE, purserWith, spawnAndList } from "./support/programs.ts";

const ROUNDS = 7;
/** A payment straight after another waits for the next status poll, which would count as a warm call's own time. */
const PAUSE_MS = 700;
const CALLS = { get_balance: () => ({}), transfer: () => ({ to: newAddress(), amount: "0.01" }) };

benchmark("first-call: what the first call after a start adds to a warm one", async (record) => {
  const node = await openNode("sandbox");
  const { env } = await node.start({ RPC_URL: node.url });

  /** Each start has a new home, since two releases may not share a journal. */
  async function added(script, name) {
    const { PURSER_HOME: _, ...settings } = env;
    const { client, close } = await spawnAndList({ ...purserWith({ ...settings, PURSER_TOOLSETS: "" }), script });
    const call = () =>
      millisecondsOf(async () =>
        expect((await client.callTool({ name, arguments: CALLS[name]() })).isError).toBe(false),
      );
    const later = () => sleep(PAUSE_MS).then(call);
    const [first, ...warm] = [await call(), await later(), await later(), await later()];
    await close();
    return first - Math.min(...warm);
  }

  for (const name of Object.keys(CALLS)) {
    const sides = { ours: () => added(SERVER, name), ...(BASELINE && { baseline: () => added(BASELINE, name) }) };
    const { ours, baseline } = await sideBySide(ROUNDS, sides);
    record(`Added by the first ${name}`, median(ours), { unit: "ms" });
    if (!baseline) continue;
    const detail = `${median(baseline).toFixed(0)} ms there`;
    record("The same, against the baseline", median(ours) / median(baseline), { unit: "times", atMost: 0.5, detail });
  }
});
