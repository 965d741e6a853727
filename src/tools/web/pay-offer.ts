import { randomInt } from "node:crypto";
import { createTransferCheckedInstruction } from "@solana/spl-token";
import {
  ComputeBudgetProgram,
  PublicKey,
  type TransactionInstruction,
  TransactionMessage,
  VersionedTransaction,
} from "@solana/web3.js";
import type { Chain } from "../../chain/rpc/connection.ts";
import { PurserError } from "../../core/errors.ts";
import { MEMO_PROGRAM } from "../../core/programs.ts";
import { memoInstructions } from "../memo/memo.ts";
import { openTokenAccount } from "../token/open-token-account.ts";
import { getTokenAccounts } from "../token/token-accounts.ts";
import { readTokenParties } from "../token/token-parties.ts";
import { formatTokens } from "../token/tokens.ts";
import type { ChosenOffer } from "./choose-offer.ts";

/** Sellers refuse a higher limit than this. */
const MOST_COMPUTE_UNITS = 200_000;
const SPARE_UNITS = 1000;

function badOffer(cause: string): never {
  throw new PurserError("UNSAFE_RECIPIENT", `The seller's offer ${cause}.`, "Only the seller can correct that.");
}

/** The transfers and memos of an offer, in the order that both protocols expect. The wallet never pays rent for one. */
export async function offerInstructions(
  chain: Chain,
  wallet: string,
  offer: ChosenOffer,
): Promise<TransactionInstruction[]> {
  const { mint, symbol, price, units, shares, feePayer } = offer;
  if (feePayer === wallet) badOffer("names this wallet as the seller's fee payer");
  const held = (await getTokenAccounts(chain, wallet, { mint })).filter(({ state }) => !state.isFrozen);
  const [source] = held.sort((a, b) => Number(b.amount - a.amount));
  const parts = shares.map(async (share) => {
    const { to, memo, opensAccount } = share;
    const { token, destination } = await readTokenParties(chain, wallet, mint, {
      address: to,
      allowProgramOwner: true,
    });
    if (!source || source.amount < units) {
      const problem = `The price is ${price} ${symbol}, and the wallet has ${formatTokens(source?.amount ?? 0n, token)} to spend from one account.`;
      throw new PurserError("INSUFFICIENT_FUNDS", problem, `Add ${symbol} to the wallet.`);
    }
    if (destination.owner !== to) badOffer(`pays ${to}, which is a token account`);
    if (opensAccount && !feePayer) badOffer(`has this wallet open an account for ${to}, on top of the price`);
    if (!opensAccount && !destination.existing) badOffer(`pays ${to}, which has no ${symbol} account`);
    const transfer = createTransferCheckedInstruction(
      new PublicKey(source.address),
      token.mint.address,
      new PublicKey(destination.address),
      new PublicKey(wallet),
      share.units,
      token.decimals,
      [],
      new PublicKey(token.program),
    );
    const opening = opensAccount && feePayer ? [openTokenAccount(feePayer, to, token)] : [];
    return [...opening, transfer, ...memoInstructions(memo)];
  });
  return (await Promise.all(parts)).flat();
}

/** Upper bounds. A memo is charged by the byte, and opening an account takes more keys than a transfer. */
function computeUnitsOf({ programId, keys, data }: TransactionInstruction): number {
  if (programId.toBase58() === MEMO_PROGRAM) return 3000 + 400 * data.length;
  return keys.length > 4 ? 40_000 : 10_000;
}

/** Unsigned, for a seller who pays the fee. The blockhash is from our own node, whatever the seller suggests. */
export async function sponsoredTransaction(
  chain: Chain,
  feePayer: string,
  instructions: TransactionInstruction[],
): Promise<Uint8Array> {
  const { value } = await chain.rpc.getLatestBlockhash().send();
  const needed = instructions.reduce((total, instruction) => total + computeUnitsOf(instruction), 0);
  // The random units give two equal payments in one block different signatures.
  const units = Math.min(needed, MOST_COMPUTE_UNITS - SPARE_UNITS) + randomInt(SPARE_UNITS);
  const budget = [
    ComputeBudgetProgram.setComputeUnitLimit({ units }),
    ComputeBudgetProgram.setComputeUnitPrice({ microLamports: 1 }),
  ];
  const message = new TransactionMessage({
    payerKey: new PublicKey(feePayer),
    recentBlockhash: value.blockhash,
    instructions: [...budget, ...instructions],
  });
  try {
    return new VersionedTransaction(message.compileToV0Message()).serialize();
  } catch {
    badOffer("does not fit in one transaction");
  }
}
