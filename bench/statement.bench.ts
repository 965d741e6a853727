import { createTransferInstruction } from "@solana/spl-token";
import { SystemProgram } from "@solana/web3.js";
import { expect } from "vitest";
import { ALWAYS } from "../test/books/support.ts";
import { createMint } from "../test/support/mints.ts";
import { openNode } from "../test/support/nodes.ts";
import { tempFolder } from "../test/support/purser.ts";
import { startRelay } from "../test/support/relay.ts";
import { benchmark, millisecondsOf } from "./support/figures.ts";
import { meteredServer } from "./support/metered-server.ts";

const LONG = Number(process.env.STATEMENT_TRANSACTIONS ?? 10_000);
const SHORT = LONG / 10;
const WAIT = { timeout: 600_000 };

/** Payments of SOL and of a token, and receipts that name only the token account. */
async function newHistory(node, length) {
  const [wallet, other] = [node.newWallet(), node.newWallet()];
  const mint = await createMint(node, other);
  const [mine, theirs] = [await mint.give(wallet.publicKey, 10n ** 12n), await mint.give(other.publicKey, 10n ** 12n)];
  const moves = [
    (lamports) => [
      SystemProgram.transfer({ fromPubkey: wallet.publicKey, toPubkey: other.publicKey, lamports }),
      wallet,
    ],
    (units) => [createTransferInstruction(mine, theirs, wallet.publicKey, units), wallet],
    (units) => [createTransferInstruction(theirs, mine, other.publicKey, units), other],
  ];
  for (let count = 1; count < length; count++) {
    const [instruction, signer] = moves[count % moves.length](count);
    await node.send([instruction], [signer]);
  }
  return wallet.publicKey.toBase58();
}

benchmark(`statement: ${LONG.toLocaleString("en")} transactions against a tenth as many`, async (record) => {
  const node = await openNode("sandbox");
  const relay = await startRelay(node);
  const [short, long] = [await newHistory(node, SHORT), await newHistory(node, LONG)];

  /** In a new process, after a call that loads the tools. */
  async function measure(owner, file, home) {
    const purser = await meteredServer(tempFolder(), { RPC_URL: relay.url, ...(home && { PURSER_HOME: home }) });
    await purser.call("get_balance", { owner });
    relay.requests.length = 0;
    const ms = await millisecondsOf(async () => {
      const {
        balances,
        totalEntries,
        reasons = [],
      } = await purser.call("get_statement", { ...ALWAYS, owner, file }, WAIT);
      expect(totalEntries).toBeGreaterThan(owner === long ? LONG : SHORT);
      expect(BigInt(Math.round(balances[0].closing * 1e9))).toBe(await node.lamports(owner));
      // Behind a relay, nothing shows that the sandbox's first SOL needed no transaction.
      expect(reasons.filter((reason) => !reason.includes("opening balances"))).toEqual([]);
    });
    return { ms, reads: relay.count("getTransaction"), home: purser.home, mb: await purser.close() };
  }

  const [few, many] = [await measure(short, "a.csv"), await measure(long, "a.csv")];
  expect([few.reads, many.reads]).toEqual([SHORT, LONG]);
  const detail = `${Math.round(many.ms)} ms against ${Math.round(few.ms)} ms`;
  record("Time, long against short", many.ms / few.ms, { unit: "times", atMost: 12, detail });
  record("Peak memory, writing CSV", many.mb, { unit: "MB", atMost: 200 });
  const again = await measure(long, "a.xlsx", many.home);
  record("Transactions read by a second run", again.reads, { atMost: 0, detail: `${Math.round(again.ms)} ms` });
  record("Peak memory, writing a workbook", again.mb, { unit: "MB", atMost: 200 });
});
