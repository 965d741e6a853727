import { TokenInstruction } from "@solana/spl-token";
import { max, min, sum } from "../../../core/amounts.ts";
import { PurserError } from "../../../core/errors.ts";
import { SOL } from "../../../core/known-tokens.ts";
import type { Instruction } from "../history/decode-transaction.ts";
import { getAllLanded, type Landed } from "../history/landed.ts";
import { readStep } from "../history/read-step.ts";
import { getMentions } from "../history/signatures.ts";
import type { TokenWords } from "../history/token-words.ts";
import type { Chain } from "../rpc/connection.ts";
import type { Asset } from "./asset.ts";
import type { PaymentRequest } from "./link.ts";

const MOST_MENTIONS = 1000;
export const MOST_EXAMINED = 50;

/** What one transaction that carries the reference counts for. */
export type Verdict = { units: bigint; payer: string } | { units: 0n; reason: string };

/** The oldest transactions that carry the reference: whatever follows the payment cannot crowd it out. */
export async function getCandidates(
  chain: Chain,
  { references }: PaymentRequest,
): Promise<{ landed: Landed[]; isCut: boolean }> {
  const mentions = (await getMentions(chain, references[0] ?? "", MOST_MENTIONS)).reverse();
  const examined = mentions.toSorted((a, b) => Number(Boolean(a.err)) - Number(Boolean(b.err))).slice(0, MOST_EXAMINED);
  const landed = await getAllLanded(chain, examined);
  if (!landed.every((one) => one !== undefined)) {
    const problem = "A transaction carries this request's reference, but the node did not give its details.";
    throw new PurserError("UPSTREAM_UNAVAILABLE", problem, "Try again shortly.");
  }
  return { landed, isCut: examined.length < mentions.length };
}

/** The accounts after a transfer's own, without co-signers. */
function extraAccounts({ accounts, data }: Instruction, token: string, signers: readonly string[]): string[] {
  const own = token === SOL ? 2 : data[0] === TokenInstruction.Transfer ? 3 : 4;
  return accounts.slice(own).filter((account) => !signers.includes(account));
}

/** A transfer counts if it carries this request's references and no others, and only for what the recipient kept. */
export function judge(landed: Landed, request: PaymentRequest, asset: Asset, words: TokenWords): Verdict {
  if (landed.failure) return { units: 0n, reason: `It failed: ${landed.failure}.` };
  const { recipient, token, references } = request;
  const { instructions, inner, signers } = landed.transaction;
  const scene = { payer: signers[0] ?? "", holdings: landed.holdings, words };
  const transfers = [...instructions, ...inner].flatMap((instruction) => {
    const transfer = readStep(instruction, scene)?.transfer;
    const extras = transfer ? extraAccounts(instruction, transfer.token, signers) : [];
    return transfer && references.every((key) => extras.includes(key)) ? { ...transfer, extras } : [];
  });
  const [first] = transfers;
  if (!first) return { units: 0n, reason: "It mentions the reference, but not in a transfer." };
  const right = transfers.filter((transfer) => transfer.to === recipient && transfer.token === token);
  if (right.length === 0)
    return {
      units: 0n,
      reason: `Wrong token or recipient: it sent ${words.phrase(first.units, first.token)} to ${first.to}.`,
    };
  const own = right.filter(({ extras }) => asset.hasHook || extras.every((key) => references.includes(key)));
  if (!own[0])
    return { units: 0n, reason: "Its transfer carries other references too, so it may be paying another request." };

  const change = landed.changes.find((one) => one.owner === recipient && one.token === token)?.units ?? 0n;
  const kept = max(0n, change + (token === SOL && scene.payer === recipient ? landed.fee : 0n));
  const units = min(kept, sum(own.map((transfer) => transfer.units)));
  return units > 0n ? { units, payer: own[0].from } : { units: 0n, reason: "The recipient's balance did not grow." };
}
