import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { base58 } from "@scure/base";
import { parseJsonWithBigInts, stringifyJsonWithBigInts } from "@solana/rpc-spec-types";
import { expect, test } from "vitest";
import { decodeRpcTransaction, toPlain } from "../../src/chain/history/decode-transaction.ts";
import { expectBalanced, unitsOf, wholeStatement } from "../books/support.ts";
import { openNode } from "../support/nodes.ts";
import { startPurser, tempFolder } from "../support/purser.ts";
import { startRelay } from "../support/relay.ts";

const SAMPLES = "../shared/services/samples/solana/tx";
const relay = await startRelay(await openNode("sandbox"));
const purser = await startPurser({ RPC_URL: relay.url, PURSER_FILES_DIR: tempFolder() });

/** The fee payer's statement, from a node that lists only this transaction. */
async function statementOf(file) {
  const sample = parseJsonWithBigInts(readFileSync(`${SAMPLES}/${file}`, "utf8"));
  const result = sample.result ?? sample;
  const [owner] = toPlain(decodeRpcTransaction(result.transaction), result.meta).keys;
  const signature = base58.encode(createHash("sha512").update(file).digest());
  const listed = [{ signature, slot: Number(result.slot), blockTime: Number(result.blockTime), err: null }];
  relay.fault = ({ method, params }) => {
    if (method === "getTransaction") return { text: stringifyJsonWithBigInts({ jsonrpc: "2.0", id: 1, result }) };
    if (method === "getSignaturesForAddress") return { result: params[1].before ? [] : listed };
  };
  // The sandbox does not hold the balances that followed, so the period ends with the transaction.
  const until = new Date(Number(result.blockTime) * 1000).toISOString();
  return { owner, meta: result.meta, statement: await wholeStatement(purser, { owner, until }) };
}

test.each(readdirSync(SAMPLES).filter((file) => file !== "v1-wire-bytes.json"))(
  "%s: the entries lead from the recorded balances before it to those after it",
  async (file) => {
    const { owner, meta, statement } = await statementOf(file);
    const expected = { SOL: { opening: meta.preBalances[0], closing: meta.postBalances[0] } };
    const decimals = { SOL: 9 };
    for (const [side, list] of Object.entries({ opening: meta.preTokenBalances, closing: meta.postTokenBalances })) {
      for (const { mint, uiTokenAmount } of list.filter(
        (one) => one.owner === owner && one.uiTokenAmount.amount !== "0",
      )) {
        expected[mint] ??= { opening: 0n, closing: 0n };
        expected[mint][side] += BigInt(uiTokenAmount.amount);
        decimals[mint] = Number(uiTokenAmount.decimals);
      }
    }
    expect(expectBalanced(statement, (token) => decimals[token] ?? 9)).toEqual(expected);
    expect(unitsOf(statement.balances[0].fees, 9)).toBe(meta.fee);
    const kinds = statement.entries.map(({ kind }) => kind);
    expect(kinds).not.toContain("unexplained");
    if (meta.err) expect(kinds).toEqual(["failed-fee"]);
    else if (/sol-to-token|token2022|pumpfun|raydium/.test(file))
      expect(kinds.filter((kind) => kind === "swap")).toHaveLength(2);
  },
);
