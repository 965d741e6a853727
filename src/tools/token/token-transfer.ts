import {
  addExtraAccountMetasForExecute,
  calculateEpochFee,
  createTransferCheckedInstruction,
  createTransferCheckedWithFeeInstruction,
  getMemoTransfer,
  getNonTransferable,
  getPausableConfig,
  getTransferFeeConfig,
  TokenError,
} from "@solana/spl-token";
import type { Connection, TransactionInstruction } from "@solana/web3.js";
import { getAccount, toAccountInfo } from "../../chain/accounts.ts";
import { publicKeyOf } from "../../chain/public-key.ts";
import type { Chain } from "../../chain/rpc/connection.ts";
import { min, sum } from "../../core/amounts.ts";
import { PurserError } from "../../core/errors.ts";
import { memoInstructions } from "../memo/memo.ts";
import { openTokenAccount } from "./open-token-account.ts";
import type { Destination } from "./recipients.ts";
import type { TokenAccount } from "./token-accounts.ts";
import { formatTokens, type Token, tokenLabel, transferHookOf } from "./tokens.ts";

/** Base units to take from one of the wallet's token accounts. */
export interface Draw {
  account: string;
  units: bigint;
}

export interface TokenPayment {
  wallet: string;
  token: Token;
  draws: Draw[];
  destination: Destination;
  memo?: string;
}

function restricted(problem: string, remedy: string): never {
  throw new PurserError("TOKEN_RESTRICTED", problem, remedy);
}

export function assertTransferable({ mint, address }: Token): void {
  if (getNonTransferable(mint)) restricted(`Token ${address} is non-transferable.`, "It can only be kept or burnt.");
  if (getPausableConfig(mint)?.paused) restricted(`Token ${address} is paused.`, "Wait until its issuer resumes it.");
}

/** Takes `units`, or all that is not frozen, from as few of the wallet's accounts as it can. */
export function drawFrom(accounts: TokenAccount[], units: bigint | "all", token: Token): Draw[] {
  const usable = accounts.filter(({ state }) => !state.isFrozen).sort((a, b) => Number(b.amount - a.amount));
  const [held, free] = [sum(accounts.map(({ amount }) => amount)), sum(usable.map(({ amount }) => amount))];
  let left = units === "all" ? free : units;
  if (left > free || left === 0n) {
    const show = (amount: bigint): string => `${formatTokens(amount, token)} ${tokenLabel(token)}`;
    if (held > free && left <= held)
      restricted(`${show(held - free)} in this wallet is frozen.`, "Only the token's freeze authority can thaw it.");
    throw new PurserError(
      "INSUFFICIENT_FUNDS",
      `The wallet has ${show(free)} to spend.`,
      free > 0n ? 'Give a smaller amount, or "all".' : "Check the token.",
    );
  }
  return usable.flatMap(({ address, amount }) => {
    const taken = min(left, amount);
    left -= taken;
    return taken > 0n ? { account: address, units: taken } : [];
  });
}

/** What the token's issuer keeps of one transfer. */
export function transferFee({ mint, clock }: Token, units: bigint): bigint {
  const config = getTransferFeeConfig(mint);
  return config ? calculateEpochFee(config, clock.epoch, units) : 0n;
}

async function transferFrom(
  chain: Chain,
  { account, units }: Draw,
  { wallet, token, destination }: TokenPayment,
): Promise<TransactionInstruction> {
  const parties = [
    publicKeyOf(account),
    token.mint.address,
    publicKeyOf(destination.address),
    publicKeyOf(wallet),
  ] as const;
  const program = publicKeyOf(token.program);
  // Naming the fee makes the transfer fail if the issuer's fee is no longer the one that was shown.
  const instruction = getTransferFeeConfig(token.mint)
    ? createTransferCheckedWithFeeInstruction(...parties, units, token.decimals, transferFee(token, units), [], program)
    : createTransferCheckedInstruction(...parties, units, token.decimals, [], program);
  const hook = transferHookOf(token);
  if (!hook) return instruction;

  const reader: Pick<Connection, "getAccountInfo"> = {
    getAccountInfo: (key) => getAccount(chain, key.toBase58()).then((found) => found && toAccountInfo(found)),
  };
  await addExtraAccountMetasForExecute(reader as Connection, instruction, hook, ...parties, units).catch(
    (error: unknown) => {
      if (!(error instanceof TokenError)) throw error;
      restricted(
        `The accounts that transfer hook ${hook} needs cannot be found.`,
        "The recipient may have to open an account with the token's issuer first.",
      );
    },
  );
  return instruction;
}

/** Opens the destination if need be, and pays into it. */
export async function tokenTransfer(chain: Chain, payment: TokenPayment): Promise<TransactionInstruction[]> {
  const { wallet, token, draws, destination, memo } = payment;
  const needsMemo = destination.existing && getMemoTransfer(destination.existing.state)?.requireIncomingTransferMemos;
  if (needsMemo && memo === undefined) {
    throw new PurserError(
      "INVALID_INPUT",
      `${destination.owner} requires a memo with this token.`,
      "Use transfer with the memo that the recipient expects.",
    );
  }
  const transfers = await Promise.all(draws.map((draw) => transferFrom(chain, draw, payment)));
  return [
    ...(destination.existing ? [] : [openTokenAccount(wallet, destination.owner, token)]),
    // A required memo must come straight before each transfer.
    ...transfers.flatMap((transfer, index) => [...(needsMemo || index === 0 ? memoInstructions(memo) : []), transfer]),
  ];
}
