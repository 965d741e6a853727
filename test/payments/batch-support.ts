import { randomBytes } from "node:crypto";
import { base58 } from "@scure/base";
import { PublicKey } from "@solana/web3.js";
import { formatSol } from "../../src/core/amounts.ts";
import { FEATURE_PROGRAM, VERSION_1_GATE } from "../../src/spend/takes-version-1.ts";

/** Far quicker than making keys, which a thousand rows would notice. */
function walletAddress() {
  for (;;) {
    const bytes = randomBytes(32);
    if (PublicKey.isOnCurve(bytes)) return base58.encode(bytes);
  }
}

/** Every row has its own amount, so that a payment to the wrong row shows. */
export const newRows = (count) =>
  Array.from({ length: count }, (_, index) => ({ to: walletAddress(), units: 1_000_000n + BigInt(index) }));

export const csvOf = (rows, format = formatSol) => rows.map(({ to, units }) => `${to},${format(units)}`).join("\n");

/** How many times each row's amount has arrived, by the chain. */
export async function timesPaid(node, rows) {
  const times = [];
  for (let start = 0; start < rows.length; start += 100) {
    const page = rows.slice(start, start + 100);
    const options = { encoding: "base64", commitment: "confirmed" };
    const { value } = await node.rpc(
      "getMultipleAccounts",
      page.map(({ to }) => to),
      options,
    );
    times.push(...page.map(({ units }, index) => Number(value[index]?.lamports ?? 0n) / Number(units)));
  }
  return times;
}

/** For a node that poses as a public cluster. A feature that is `pending` has an account, and no slot in it yet. */
export function setVersion1Gate(node, state, owner = FEATURE_PROGRAM) {
  const data = Buffer.alloc(9);
  data[0] = state === "active" ? 1 : 0;
  node.setAccount(VERSION_1_GATE, { lamports: 1_000_000n, owner, data });
}

export const isVersion1 = (wire) => Buffer.from(wire, "base64")[0] === 0x81;

/** Of a transaction with one signer. */
export function signatureOf(wire) {
  const bytes = Buffer.from(wire, "base64");
  return base58.encode(isVersion1(wire) ? bytes.subarray(-64) : bytes.subarray(1, 65));
}

export const each = (rows, times) => rows.map(() => times);
