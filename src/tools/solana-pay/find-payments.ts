import { TokenInstruction } from "@solana/spl-token";
import type { DecodedInstruction } from "../../chain/decoded-instruction.ts";
import type { Instruction } from "../../chain/history/decode-transaction.ts";
import { getAllLanded, type Landed } from "../../chain/history/landed.ts";
import { getMentions } from "../../chain/history/signatures.ts";
import { BASE_UNIT_WORDS, type TokenWords } from "../../chain/history/token-words.ts";
import type { Chain } from "../../chain/rpc/connection.ts";
import { max, min, sum } from "../../core/amounts.ts";
import { PurserError } from "../../core/errors.ts";
import { SOL } from "../../core/known-tokens.ts";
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
  return {
    landed,
    isCut: mentions.length === MOST_MENTIONS || mentions.filter(({ err }) => !err).length > MOST_EXAMINED,
  };
}

/** Where a transfer pays to, and the accounts after its own, without co-signers. */
function accountsOf(
  { accounts, data }: Instruction,
  token: string,
  signers: readonly string[],
): { destination?: string; extras: string[] } {
  const isChecked = token !== SOL && data[0] !== TokenInstruction.Transfer;
  const own = token === SOL ? 2 : isChecked ? 4 : 3;
  return {
    destination: accounts[isChecked ? 2 : 1],
    extras: accounts.slice(own).filter((account) => !signers.includes(account)),
  };
}

type Transfer = NonNullable<DecodedInstruction["transfer"]> & ReturnType<typeof accountsOf>;

export function transfersIn({ transaction, holdings, protocols }: Landed): Transfer[] {
  const { instructions, inner, signers } = transaction;
  const scene = { payer: signers[0] ?? "", holdings, words: BASE_UNIT_WORDS };
  return [...instructions, ...inner].flatMap((instruction) => {
    const transfer = protocols.decodeInstruction(instruction, scene)?.transfer;
    return transfer ? { ...transfer, ...accountsOf(instruction, transfer.token, signers) } : [];
  });
}

/** A transfer counts if it carries this request's references and no others, and only for what the recipient kept. */
export function judge(landed: Landed, request: PaymentRequest, asset: Asset, words: TokenWords): Verdict {
  if (landed.failure) return { units: 0n, reason: `It failed: ${landed.failure}.` };
  const { recipient, token, references } = request;
  const all = transfersIn(landed);
  const incoming = all.filter(
    (transfer) =>
      transfer.destination === asset.accountOf(recipient) && transfer.to === recipient && transfer.token === token,
  );
  const transfers = all.filter(({ extras }) => references.every((key) => extras.includes(key)));
  const [first] = transfers;
  if (!first) return { units: 0n, reason: "It mentions the reference, but not in a transfer." };
  const right = transfers.filter((transfer) => incoming.includes(transfer));
  if (right.length === 0)
    return {
      units: 0n,
      reason: `Wrong token or recipient: it sent ${words.phrase(first.units, first.token)} to ${first.to === recipient && first.token === token ? first.destination : first.to}.`,
    };
  const own = right.filter(({ extras }) => asset.hasHook || extras.every((key) => references.includes(key)));
  if (!own[0])
    return { units: 0n, reason: "Its transfer carries other references too, so it may be paying another request." };

  const change = landed.changes.find((one) => one.owner === recipient && one.token === token)?.units ?? 0n;
  const kept = max(0n, change + (token === SOL && landed.transaction.signers[0] === recipient ? landed.fee : 0n));
  // Requests paid in one transaction share what was kept, so that together they never count for more.
  const [sent = 0n, sentInAll = 0n] = [own, incoming].map((some) => sum(some.map((transfer) => transfer.units)));
  const units = sent > 0n ? min(sent, (sent * kept) / sentInAll) : 0n;
  return units > 0n ? { units, payer: own[0].from } : { units: 0n, reason: "The recipient's balance did not grow." };
}
