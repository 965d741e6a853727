import { randomBytes } from "node:crypto";
import { base58 } from "@scure/base";
import { PublicKey } from "@solana/web3.js";
import { formatSol } from "../../src/core/amounts.ts";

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

export const each = (rows, times) => rows.map(() => times);
