import { expect, test, vi } from "vitest";
import { readOperation, saveOperation } from "../../src/spend/journal/rows.ts";
import { csvOf, each, newRows, timesPaid } from "../payments/batch-support.ts";
import { skipAhead } from "../support/clock.ts";
import { journalSettings } from "../support/journal.ts";
import { createMint } from "../support/mints.ts";
import { newAddress, openNode } from "../support/nodes.ts";
import { withJournal } from "../support/owner.ts";
import { startRelay } from "../support/relay.ts";

const DAY = 86_400_000;
const PATIENTLY = { timeout: 60_000 };
const node = await openNode("sandbox");

async function start() {
  const relay = await startRelay(node);
  const purser = await node.start({ RPC_URL: relay.url, ...(await journalSettings()) });
  const pay = (input) => purser.call("batch_transfer", input);

  /** Plans `slow` first, and lets it go on only when `quick` has been paid. */
  async function overtake(slow, quick) {
    let release;
    relay.fault = ({ method }) =>
      method === "simulateTransaction" && !release ? new Promise((resolve) => (release = resolve)) : undefined;
    const overtaken = pay(slow);
    await vi.waitUntil(() => release, PATIENTLY);
    expect(await pay(quick)).toMatchObject({ status: "confirmed" });
    release();
    return overtaken;
  }
  return { ...purser, relay, pay, overtake };
}

test("a list is not planned again for one that pays other recipients", async () => {
  const [{ relay, overtake }, rows] = [await start(), newRows(4)];
  // First with nothing paid before, and then with something.
  for (const [slow, quick] of [rows.slice(0, 2), rows.slice(2)])
    expect(await overtake({ csv: csvOf([slow]) }, { csv: csvOf([quick]) })).toMatchObject({ status: "confirmed" });
  expect(relay.count("simulateTransaction")).toBe(4);
  expect(await timesPaid(node, rows)).toEqual(each(rows, 1));
});

test("a list asks if one that shares a row overtakes it, however the recipient is written", async () => {
  const purser = await start();
  const mint = await createMint(node, purser.wallet);
  await mint.give(purser.address, 100_000_000n);
  for (const isAccountFirst of [true, true, false]) {
    const owner = newAddress();
    const account = String(await mint.give(owner, 1n));
    const list = (to) => ({ csv: `${to},0.01`, token: mint.address });
    const [slow, quick] = isAccountFirst ? [account, owner] : [owner, account];
    expect(await purser.overtake(list(slow), list(quick))).toMatchObject({
      status: "needs_approval",
      message: expect.stringMatching(/already paid 1 row/),
    });
  }
});

test("a list that ended long after it paid its rows is remembered from its end", async () => {
  const [purser, rows] = [await start(), newRows(2)];
  const { operationId } = await purser.pay({ csv: csvOf(rows) });
  skipAhead(40 * DAY);
  await withJournal(purser, (journal) =>
    journal.write(async (query) => saveOperation(query, await readOperation(query, operationId))),
  );
  expect(await purser.pay({ csv: csvOf(rows.slice(1)) })).toMatchObject({ status: "needs_approval" });
});
