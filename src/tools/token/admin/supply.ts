import { createBurnCheckedInstruction, createMintToCheckedInstruction } from "@solana/spl-token";
import { PublicKey, type TransactionInstruction } from "@solana/web3.js";
import { U64_MAX } from "../../../core/amounts.ts";
import { PurserError } from "../../../core/errors.ts";
import { openTokenAccount } from "../open-token-account.ts";
import type { Destination } from "../recipients.ts";
import type { Draw } from "../token-transfer.ts";
import { formatTokens, type Token } from "../tokens.ts";

export function assertRoomToMint(token: Token, units: bigint): void {
  const room = U64_MAX - token.mint.supply;
  if (units <= room) return;
  const remedy = `At most ${formatTokens(room, token)} more can be minted.`;
  throw new PurserError("INVALID_INPUT", "The supply would pass the most that a token can have.", remedy);
}

/** Opens the destination if need be, and mints into it. */
export function mintInto(
  wallet: string,
  token: Pick<Token, "address" | "program" | "decimals">,
  destination: Destination,
  units: bigint,
): TransactionInstruction[] {
  const mint = createMintToCheckedInstruction(
    new PublicKey(token.address),
    new PublicKey(destination.address),
    new PublicKey(wallet),
    units,
    token.decimals,
    [],
    new PublicKey(token.program),
  );
  return destination.existing ? [mint] : [openTokenAccount(wallet, destination.owner, token), mint];
}

export function burnFrom(wallet: string, token: Token, draws: Draw[]): TransactionInstruction[] {
  const [owner, program] = [new PublicKey(wallet), new PublicKey(token.program)];
  return draws.map(({ account, units }) =>
    createBurnCheckedInstruction(new PublicKey(account), token.mint.address, owner, units, token.decimals, [], program),
  );
}
