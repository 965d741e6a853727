import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { until } from "../orders/support.ts";
import { runCommand } from "../support/clients.ts";
import { journalSettings } from "../support/journal.ts";
import { newAddress, openNode } from "../support/nodes.ts";
import { withJournal } from "../support/owner.ts";
import { atEnd, newHome, SERVER } from "../support/purser.ts";
import { startRelay } from "../support/relay.ts";

const RUNS = Number(process.env.ORDER_RUNS ?? 15);
const SLOTS = RUNS > 100 ? 25 : 5;
const ORDERS = Math.ceil(RUNS / SLOTS);
const [HOUR, LAMPORTS] = [3_600_000, 10_000_000n];
const STEPS = ["journal", "reserve", "send", "sign", "confirm", "simulate"];
const MOMENTS = ["after", "before"].flatMap((edge) => STEPS.map((step) => `${edge} spend.${step}`));
const PRELOADS = ["../support/wrong-clock.js", "../faults/fault-at-step.js"].flatMap((path) => [
  "--import",
  new URL(path, import.meta.url).href,
]);

/** Three `purser run`, each started again whenever it dies. */
function startReplicas(env) {
  const [children, replicas] = [new Set(), { kills: 0, isStopping: false }];
  function start() {
    const child = spawn(process.execPath, [...PRELOADS, SERVER, "run"], { env, stdio: "ignore" });
    children.add(child);
    child.once("exit", () => {
      children.delete(child);
      if (replicas.isStopping) return;
      replicas.kills++;
      start();
    });
  }
  replicas.stop = () => {
    replicas.isStopping = true;
    return Promise.all([...children].map((child) => child.kill("SIGKILL") && once(child, "exit")));
  };
  atEnd(replicas.stop);
  for (let count = 0; count < 3; count++) start();
  return replicas;
}

test(`${ORDERS * SLOTS} scheduled runs on three replicas that are killed: each is made once, or reported as missed`, {
  timeout: 240_000 + RUNS * 2000,
}, async () => {
  const node = await openNode("sandbox");
  const relay = await startRelay(node);
  const purser = await node.start({ RPC_URL: relay.url, PURSER_HOME: newHome(), ...(await journalSettings()) });
  const at = new Date(Date.now() + HOUR).toISOString();
  const recipients = new Map();
  for (const to of Array.from({ length: ORDERS }, newAddress)) {
    const placed = await purser.call("schedule_payment", { to, amount: "0.01", at, every: "1h", times: SLOTS });
    recipients.set(placed.orderId, to);
  }
  await purser.close();

  const write = (name, text) => {
    writeFileSync(join(purser.home, "next"), text);
    renameSync(join(purser.home, "next"), join(purser.home, name));
  };
  let sends = 0;
  relay.fault = async ({ method, forward }) => {
    if (method !== "sendTransaction" || ++sends % 7 > 0) return undefined;
    return sends % 21 > 0 ? forward().then(() => ({ status: 504, text: "" })) : { result: "1".repeat(64) };
  };
  const replicas = startReplicas(purser.env);
  const reached = new Set();
  await withJournal(purser, async (journal) => {
    const sql = "SELECT record FROM orders";
    const isPast = async (slot) =>
      (await journal.read((query) => query(sql))).every(({ record }) => JSON.parse(record).next > slot);
    for (let slot = 1; slot <= SLOTS; slot++) {
      // The clock passes over these, as if every server had been down.
      if (slot % 10 === 3 || slot % 20 === 14) continue;
      const isLast = slot === SLOTS;
      const fault = { moment: MOMENTS[reached.size % MOMENTS.length], letPass: ORDERS >> 2 };
      if (!isLast) write("fault.json", JSON.stringify(fault));
      write("clock-error", String(slot * HOUR + 60_000));
      reached.add(slot);
      // Every other time, the clock moves on while runs are under way and one has just lost its process.
      const isCutShort = () => !isLast && slot % 2 === 0 && !existsSync(join(purser.home, "fault.json"));
      await until(async () => isCutShort() || (await isPast(slot)), 200_000);
    }
  });
  await replicas.stop();

  const { orders } = JSON.parse((await runCommand(["orders", "list", "--json"], purser.env)).stdout);
  const figures = { made: 0, missed: 0, doubles: 0, unreported: 0, kills: replicas.kills };
  for (const { orderId, status, events } of orders) {
    const filled = events.filter(({ kind }) => kind === "filled");
    const missed = events.flatMap(({ kind, run, count }) =>
      kind === "missed" ? Array.from({ length: count }, (_, index) => run + index) : [],
    );
    const [made, to] = [new Set(filled.map(({ run }) => run)), recipients.get(orderId)];
    const onChain = (await node.rpc("getSignaturesForAddress", to)).map(({ signature }) => signature);
    figures.made += made.size;
    figures.missed += missed.length;
    figures.doubles += Number((await node.lamports(to)) / LAMPORTS) - made.size;
    figures.unreported += SLOTS - new Set([...made, ...missed]).size;
    expect(status).toBe("finished");
    expect(filled.map(({ signature }) => signature).sort()).toEqual(onChain.sort());
    expect([...made].filter((run) => !reached.has(run) || missed.includes(run))).toEqual([]);
  }
  if (process.env.ORDER_RUNS) process.stderr.write(`${JSON.stringify(figures)}\n`);
  expect(figures).toMatchObject({ doubles: 0, unreported: 0 });
  expect(figures.made + figures.missed).toBe(ORDERS * SLOTS);
  expect(figures.kills).toBeGreaterThan(0);
});
