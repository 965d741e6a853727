import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { readOrder, saveOrder } from "../src/spend/orders/store.ts";
import { priceFeed, until } from "../test/orders/support.ts";
import { newAddress } from "../test/support/nodes.ts";
import { withJournal } from "../test/support/owner.ts";
import { openExchange, WSOL } from "../test/swap/stand-in.ts";
import { benchmark } from "./support/figures.ts";

const ORDERS = 1000;
const IDLE_MS = 15_000;

/** Linux counts a process's user and system time in hundredths of a second. */
function cpuMs(pid) {
  const [user, system] = readFileSync(`/proc/${pid}/stat`, "utf8").split(" ").slice(13, 15);
  return (Number(user) + Number(system)) * 10;
}

benchmark("orders: what waiting price orders cost", async (record) => {
  const exchange = await openExchange();
  const tokens = Array.from({ length: ORDERS }, newAddress);
  const feed = priceFeed(Object.fromEntries([WSOL, ...tokens].map((mint) => [mint, { usd: "150" }])));
  const quote = exchange.answer.bind(exchange);
  exchange.answer = (request, response) => (request.url.startsWith("/price") ? feed.answer : quote)(request, response);
  const purser = await exchange.start({}, {}, { spawn: true });

  /** What the server asks of others, and the processor time that it takes, while `work` lasts. */
  async function costOf(work) {
    const count = () => [feed.requests, exchange.relay.requests.length, cpuMs(purser.pid)];
    const before = count();
    await work();
    const [prices, rpc, cpu] = count().map((total, index) => total - before[index]);
    return { prices, rpc, cpu };
  }

  await purser.call("transfer", { to: newAddress(), amount: "1" });
  await sleep(3000);
  const idle = await costOf(() => sleep(IDLE_MS));
  record("No orders: requests in 15 s", idle.prices + idle.rpc, { atMost: 0, detail: `CPU: ${idle.cpu} ms` });

  // One order is placed through the tool, and copied for the other tokens, which have no mint on this chain.
  await exchange.offer(exchange.usdc, 150_000_000n);
  const { orderId } = await purser.call("create_order", { from: "SOL", to: "USDC", amount: "1", priceBelowUsd: "9" });
  const watch = (count) =>
    withJournal(purser, (journal) =>
      journal.write(async (query) => {
        const first = await readOrder(query, orderId);
        for (let index = 0; index < ORDERS; index++) {
          const trigger = { ...first.trigger, token: tokens[index % count] };
          await saveOrder(query, { ...first, id: index === 0 ? orderId : `copy-${index}`, trigger });
        }
      }),
    );
  for (const count of [50, 1000]) {
    await watch(count);
    await sleep(2000);
    const seen = feed.requests;
    const round = await costOf(async () => {
      await until(() => feed.requests > seen);
      await sleep(8000);
    });
    const label = `1,000 orders on ${count.toLocaleString("en")} tokens: requests a round`;
    record(label, round.prices, { atMost: count / 50, detail: `to the node: ${round.rpc}; CPU: ${round.cpu} ms` });
  }
});
