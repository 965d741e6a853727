import { createCloseAccountInstruction } from "@solana/spl-token";
import { PublicKey, type TransactionInstruction } from "@solana/web3.js";
import type { z } from "zod";
import type { Chain } from "../../chain/rpc/connection.ts";
import { PurserError } from "../../core/errors.ts";
import { asSpent, SOL, spending, WRAPPED_SOL } from "../../core/known-tokens.ts";
import type { Intent } from "../../spend/plan.ts";
import { openTokenAccount, tokenAccountRent } from "../../tools/token/open-token-account.ts";
import type { Destination } from "../../tools/token/recipients.ts";
import { readTokenParties } from "../../tools/token/token-parties.ts";
import { assertTransferable } from "../../tools/token/token-transfer.ts";
import { formatTokens, type Token, tokenLabel, transferHookOf } from "../../tools/token/tokens.ts";
import * as fields from "../fields.ts";

export const EXAMPLE_ESCROW = "4vJ9JU1bJJE96FWSJKvHsmmFADCg4gpZQff4P3bkLKi";

export const escrowField = (): z.ZodType<string> => fields.plainAddress("The escrow, from get_portfolio");

export const phrase = (units: bigint, token: Token): string =>
  `${formatTokens(units, token)} ${token.address === WRAPPED_SOL ? SOL : tokenLabel(token)}`;

export function assertVestable(token: Token): void {
  assertTransferable(token);
  const hook = transferHookOf(token);
  if (!hook) return;
  const problem = `Token ${token.address} runs program ${hook} on each transfer, and Purser does not vest such a token.`;
  throw new PurserError("UNSUPPORTED", problem, "Use Jupiter Lock's own app.");
}

/** An account that is opened for wrapped SOL is closed again, so that what it gets is plain SOL. */
export function unwrapIfNew({ owner, address, existing }: Destination, token: Token): TransactionInstruction[] {
  if (existing || token.address !== WRAPPED_SOL) return [];
  const wallet = new PublicKey(owner);
  return [createCloseAccountInstruction(new PublicKey(address), wallet, wallet)];
}

/** A party's associated account, which an escrow pays into. */
export interface Receiving {
  token: Token;
  destination: Destination;
  open: TransactionInstruction[];
  /** What opening it costs the wallet. */
  rent: bigint;
}

export async function readReceiving(chain: Chain, wallet: string, mint: string, owner: string): Promise<Receiving> {
  const to = { address: owner, allowProgramOwner: true };
  const { token, destination } = await readTokenParties(chain, wallet, mint, to);
  assertVestable(token);
  if (destination.existing) return { token, destination, open: [], rent: 0n };
  return {
    token,
    destination,
    open: [openTokenAccount(wallet, owner, token)],
    rent: await tokenAccountRent(chain, token),
  };
}

export const wrappedWarning = ({ token, destination }: Receiving): string[] =>
  token.address === WRAPPED_SOL && destination.existing
    ? ["It arrives as wrapped SOL, in the account that the wallet has for it."]
    : [];

/** The intent of a step that brings in at least `units`, and pays at most `rent`. */
export function receiving(token: Token, units: bigint, rent: bigint): Intent {
  const least = asSpent(token.address) === SOL ? units - rent : units;
  const spends = { [SOL]: rent };
  return least > 0n ? { spends, receives: spending([token.address, least]) } : { spends };
}
