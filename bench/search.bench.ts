import { expect } from "vitest";
import { saveMentions } from "../src/spend/journal/mentions.ts";
import { savePayments } from "../src/spend/journal/payments.ts";
import { saveOperation, saveTransactions } from "../src/spend/journal/rows.ts";
import { startConsole } from "../test/support/desktop.ts";
import { newAddress } from "../test/support/nodes.ts";
import { withJournal } from "../test/support/owner.ts";
import { spawnPurser } from "../test/support/purser.ts";
import { benchmark, median, millisecondsOf, sideBySide } from "./support/figures.ts";

const ROUNDS = 25;
const FIRST_DAY = Date.parse("2024-01-01");
const MINUTE = 60_000;
const [REGULAR, ONCE, RARE_TOKEN] = [newAddress(), newAddress(), newAddress()];

/** What is rare is also the oldest, where a scan from the newest would find it last. */
const SEARCHES = {
  "no filter": "",
  "an address paid once": `counterparty=${ONCE}`,
  "an address paid often": `counterparty=${REGULAR}`,
  "a rare token": `token=${RARE_TOKEN}`,
  "a rare status": "status=failed",
  "nothing waiting": "status=needs_approval",
  "lapsed requests": "status=lapsed",
  "an early day": "since=2024-01-02&until=2024-01-02",
  "a common status and a rare token": `status=confirmed&token=${RARE_TOKEN}`,
  "a common address, token and status": `counterparty=${REGULAR}&token=SOL&status=confirmed`,
  "a late page": "before=copy-100",
  "the last page": "before=copy-10",
};

/** Copies one real payment, a minute apart, with the journal's own writers. */
async function consoleAfter(count) {
  const purser = await spawnPurser();
  const { operationId } = await purser.call("transfer", { to: newAddress(), amount: "0.001" });
  await purser.close();
  await withJournal(purser, async (journal) => {
    const { operation, transactions } = await journal.entry(operationId);
    await journal.write(async (query) => {
      for (let index = 1; index < count; index++) {
        const id = `copy-${index}`;
        const to = index === 1 ? ONCE : index % 10 === 0 ? REGULAR : `payee-${index}`;
        const payments = [{ to, token: index < 10 ? RARE_TOKEN : "SOL", amount: "0.001" }];
        const state = index === 5 ? "failed" : index % 20 === 7 ? "awaiting" : "confirmed";
        const copy = {
          ...operation,
          id,
          state,
          fingerprint: id,
          summary: "Send.",
          createdAt: FIRST_DAY + index * MINUTE,
        };
        await saveMentions(query, await saveOperation(query, copy), payments);
        await saveTransactions(query, copy.cluster, [{ ...transactions[0], operationId: id, signature: id }]);
        await savePayments(query, copy, 0, [payments]);
      }
    });
  });
  return (await fetch((await startConsole(purser.env)).ticket)).url;
}

benchmark("search: the console's Journal at 200,000 operations, against 20,000", async (record) => {
  const [large, small] = [await consoleAfter(200_000), await consoleAfter(20_000)];
  for (const [label, query] of Object.entries(SEARCHES)) {
    const time = (site) => () =>
      millisecondsOf(async () => {
        const page = await (await fetch(new URL(`journal?${query}`, site))).text();
        expect(page).toContain(label === "nothing waiting" ? "No operations here" : "Details");
      });
    const times = await sideBySide(ROUNDS, { large: time(large), small: time(small) });
    const [slow, quick] = [median(times.large), median(times.small)];
    record(label, slow / quick, {
      unit: "times",
      atMost: 1.5,
      detail: `${slow.toFixed(1)} ms against ${quick.toFixed(1)}`,
    });
  }
});
