import { setTimeout as sleep } from "node:timers/promises";
import { newAddress, openNode } from "../test/support/nodes.ts";
import { benchmark, median, residentMb, sideBySide } from "./support/figures.ts";
import { FLOOR, PEER, purserWith, spawnAndList } from "./support/programs.ts";

const ROUNDS = 21;
const IDLE_MS = 2000;

async function start(program, idleMs = 0) {
  const { ms, pid, close } = await spawnAndList(program);
  await sleep(idleMs);
  const mb = residentMb(pid);
  await close();
  return { ms, mb };
}

/** An owner's usual start: a key, a node, and a journal that holds a payment. */
async function usedPurser() {
  const purser = await (await openNode("sandbox")).start({}, { spawn: true });
  await purser.call("transfer", { to: newAddress(), amount: "0.01" });
  await purser.close();
  return purserWith({ ...purser.env, PURSER_TOOLSETS: "" });
}

benchmark("startup: spawn to tools/list, and memory then", async (record) => {
  const ours = { "first start": purserWith(), "with a key and a journal": await usedPurser() };
  const programs = Object.entries({ floor: FLOOR, ...ours, ...(PEER && { peer: PEER }) });
  const runs = await sideBySide(ROUNDS, Object.fromEntries(programs.map(([name, each]) => [name, () => start(each)])));
  const [ms, mb] = ["ms", "mb"].map((field) => (name) => median(runs[name].map((run) => run[field])));

  for (const [name] of programs.slice(1)) {
    const judged = (atMost) => (name in ours ? { atMost } : {});
    const detail = `${ms(name).toFixed(0)} ms against ${ms("floor").toFixed(0)}`;
    record(`Time, ${name}`, ms(name) / ms("floor"), { unit: "times", detail, ...judged(0.6) });
    record(`Memory, ${name}`, mb(name), { unit: "MB", detail: `floor ${mb("floor").toFixed(0)}`, ...judged(70) });
  }
  // A journal is checked for unfinished payments after the tools are listed, which must not hide a cost.
  const idle = await start(ours["with a key and a journal"], IDLE_MS);
  record(`Memory, with a key and a journal, ${IDLE_MS / 1000} s later`, idle.mb, { unit: "MB", atMost: 100 });
});
