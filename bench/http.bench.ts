import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { spawnHttp } from "../test/support/clients.ts";
import { atEnd, testEnv } from "../test/support/purser.ts";
import { benchmark, median, millisecondsOf, sideBySide } from "./support/figures.ts";
import { lightClient } from "./support/http-client.ts";
import { marketSettings } from "./support/market.ts";

const CLIENTS = 32;
const WARM_UP_ROUNDS = 6;
const ROUNDS = 9;
const ROUND_MS = 700;
const READS = { get_token_prices: { tokens: ["SOL"] }, get_trending_pools: {} };

async function spawnFloor() {
  const child = spawn(process.execPath, ["bench/floor/http.js"], { env: {} });
  atEnd(() => child.kill());
  return String(await once(child.stdout, "data")).trim();
}

/** Each client sends its next call as soon as it has the last one's answer. */
async function callsPerSecond(clients, name, input) {
  let calls = 0;
  const end = performance.now() + ROUND_MS;
  async function keepCalling(call) {
    for (; performance.now() < end; calls++) await call(name, input);
  }
  const ms = await millisecondsOf(() => Promise.all(clients.map(keepCalling)));
  return (calls / ms) * 1000;
}

for (const version of ["2025-11-25", "2026-07-28"]) {
  benchmark(`http: throughput of a cached read, ${CLIENTS} clients, protocol ${version}`, async (record) => {
    const token = randomUUID();
    const settings = { PURSER_HTTP_TOKEN: token, PURSER_HTTP_REQUESTS_PER_MINUTE: "1000000000" };
    const { url } = await spawnHttp(testEnv({ ...settings, ...(await marketSettings()) }));
    const connect = (to) => Promise.all(Array.from({ length: CLIENTS }, () => lightClient(to, version, token)));
    const [ours, floors] = [await connect(url), await connect(await spawnFloor())];

    const reads = Object.entries(READS).map(([name, input]) => [name, () => callsPerSecond(ours, name, input)]);
    const sides = { floor: () => callsPerSecond(floors, "echo", { text: "hello" }), ...Object.fromEntries(reads) };
    await sideBySide(WARM_UP_ROUNDS, sides);
    const rates = await sideBySide(ROUNDS, sides);
    for (const name of Object.keys(READS)) {
      const [rate, floor] = [median(rates[name]), median(rates.floor)];
      const detail = `${rate.toFixed(0)} calls a second against ${floor.toFixed(0)}`;
      record(name, rate / floor, { unit: "times", atLeast: version === "2025-11-25" ? 0.8 : 0.7, detail });
    }
  });
}
