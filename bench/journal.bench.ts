import { expect } from "vitest";
import { newAddress } from "../test/support/nodes.ts";
import { spawnPurser } from "../test/support/purser.ts";
import { benchmark, median, millisecondsOf, sideBySide } from "./support/figures.ts";
import { fillJournal } from "./support/full-journal.ts";

const OPERATIONS = 100_000;
const WARM_UP_ROUNDS = 20;
const ROUNDS = 150;
const PAYMENTS = {
  transfer: (to) => ({ to, amount: "0.001" }),
  batch_transfer: (to) => ({ csv: `${to},0.001`, token: "SOL" }),
};

async function timePayment(purser, tool) {
  const input = PAYMENTS[tool](newAddress());
  return millisecondsOf(async () => expect((await purser.call(tool, input)).status).toBe("confirmed"));
}

/** On the sandbox, where no network hides the journal's share of the time. */
async function purserAfter(operations) {
  const first = await spawnPurser();
  first.setPolicy({ limits: { SOL: { perOperation: "1", perDay: "1000" } }, overLimit: "refuse" });
  await timePayment(first, "transfer");
  await first.close();
  await fillJournal(first.home, operations);
  return spawnPurser(first.env);
}

benchmark("journal: a payment after 100,000 operations, against a new journal", async (record) => {
  const [full, empty] = [await purserAfter(OPERATIONS), await purserAfter(1)];
  // 100,000 times 0.001 SOL and a fee of 0.000005: the server does count them all.
  expect(await full.text("get_wallet")).toContain("899.5");

  for (const tool of Object.keys(PAYMENTS)) {
    const sides = { full: () => timePayment(full, tool), empty: () => timePayment(empty, tool) };
    await sideBySide(WARM_UP_ROUNDS, sides);
    const times = await sideBySide(ROUNDS, sides);
    const [slow, quick] = [median(times.full), median(times.empty)];
    record(tool, slow / quick, {
      unit: "times",
      atMost: 1.2,
      detail: `${slow.toFixed(1)} ms against ${quick.toFixed(1)}`,
    });
  }
});
