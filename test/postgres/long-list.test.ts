import { expect, test } from "vitest";
import { signerFromSeed } from "../../src/spend/signer.ts";
import { csvOf, each, newRows, timesPaid } from "../payments/batch-support.ts";
import { journalSettings } from "../support/journal.ts";
import { openNode } from "../support/nodes.ts";
import { startLink } from "./link.ts";

const node = await openNode("sandbox");

// Each statement is a round trip, during which no other replica can pay from this wallet.
test("a long list is reserved, released and settled in a few statements at a time", async () => {
  const link = await startLink((await journalSettings()).PURSER_DATABASE_URL);
  const [locked, lengths] = [new Map(), []];
  link.fault = (text, socket) => {
    if (text.includes("READ COMMITTED")) locked.set(socket, 0);
    else if (locked.has(socket))
      locked.set(socket, locked.get(socket) + (text.match(/SELECT|INSERT|DELETE|UPDATE/) ? 1 : 0));
    if (text.includes("COMMIT\0") && locked.has(socket)) {
      lengths.push(locked.get(socket));
      locked.delete(socket);
    }
  };
  const [wallet, rows] = [node.newWallet(), newRows(1000)];
  const { address, sign } = signerFromSeed(wallet.secretKey.subarray(0, 32));
  let isPlugged = false;
  const signer = {
    address,
    sign: async (message) => (isPlugged ? sign(message) : Promise.reject(new Error("unplugged"))),
  };
  const { call, raw, setPolicy } = await node.start(
    { SOLANA_PRIVATE_KEY: "", ...link.settings },
    { wallet, extensions: { signer } },
  );
  setPolicy({ limits: { SOL: { perDay: "2" } } });

  await raw("batch_transfer", { csv: csvOf(rows) });
  expect((await call("get_wallet")).limits).toMatchObject([{ spentToday: "0" }]);
  isPlugged = true;
  const { changes } = await call("batch_transfer", { csv: csvOf(rows) });
  expect((await call("get_wallet")).limits).toMatchObject([{ spentToday: changes[0].amount.slice(1) }]);
  expect(await timesPaid(node, rows)).toEqual(each(rows, 1));
  expect(lengths.length).toBeGreaterThan(50);
  // Admission has a fixed number of checks. One more statement for each of the 50 transactions would show.
  expect(Math.max(...lengths)).toBeLessThan(35);
});
