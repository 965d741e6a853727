import { expect } from "vitest";
import { csvOf, newRows } from "../test/payments/batch-support.ts";
import { openNode } from "../test/support/nodes.ts";
import { spawnPurser, tempFolder } from "../test/support/purser.ts";
import { startRelay } from "../test/support/relay.ts";
import { benchmark, median, millisecondsOf, sideBySide } from "./support/figures.ts";
import { fillJournal } from "./support/full-journal.ts";
import { meteredServer } from "./support/metered-server.ts";

const AT_ONCE = 40;
const EARLIER = 200_000;
const WARM_UP_ROUNDS = 20;
const ROUNDS = 100;

const pay = (purser, rows) => purser.call("batch_transfer", { csv: csvOf(rows) });

benchmark(`lists: ${AT_ONCE} that share no recipient, all asked for at once`, async (record) => {
  const node = await openNode("sandbox");
  const relay = await startRelay(node);
  const purser = await node.start({ RPC_URL: relay.url }, { spawn: true });
  const lists = Array.from({ length: AT_ONCE }, () => newRows(5));
  const results = await Promise.allSettled(lists.map((rows) => pay(purser, rows)));
  record("Simulations", relay.count("simulateTransaction"), { atMost: AT_ONCE });
  record("Not confirmed in time", results.filter(({ value }) => value?.status !== "confirmed").length, { atMost: 0 });
});

async function purserAfter(lists) {
  const first = await spawnPurser();
  await pay(first, newRows(1));
  await first.close();
  await fillJournal(first.home, lists);
  return meteredServer(tempFolder(), first.env);
}

benchmark("lists: a payout after 200,000 earlier lists, against a new journal", async (record) => {
  const [full, empty] = [await purserAfter(EARLIER), await purserAfter(1)];
  const time = (purser) => () => {
    const rows = newRows(5);
    return millisecondsOf(async () => expect((await pay(purser, rows)).status).toBe("confirmed"));
  };
  const sides = { full: time(full), empty: time(empty) };
  await sideBySide(WARM_UP_ROUNDS, sides);
  const times = await sideBySide(ROUNDS, sides);
  const [slow, quick] = [median(times.full), median(times.empty)];
  const detail = `${slow.toFixed(1)} ms against ${quick.toFixed(1)}`;
  record("batch_transfer", slow / quick, { unit: "times", atMost: 1.2, detail });
  record("Peak memory", await full.close(), { unit: "MB", detail: `against ${(await empty.close()).toFixed(0)}` });
});
