import { AuthorityType, createSetAuthorityInstruction } from "@solana/spl-token";
import { createUpdateGroupAuthorityInstruction } from "@solana/spl-token-group";
import { createUpdateAuthorityInstruction } from "@solana/spl-token-metadata";
import { PublicKey, type TransactionInstruction } from "@solana/web3.js";
import { isOnCurve } from "../../../chain/derive-address.ts";
import { PurserError } from "../../../core/errors.ts";
import { SYSTEM_PROGRAM } from "../../../core/programs.ts";
import { assertCanHold, type Recipient } from "../recipients.ts";
import type { Token } from "../tokens.ts";

const AUTHORITY_TYPES = {
  mint: AuthorityType.MintTokens,
  freeze: AuthorityType.FreezeAccount,
  close: AuthorityType.CloseMint,
  "metadata-pointer": AuthorityType.MetadataPointer,
  "permanent-delegate": AuthorityType.PermanentDelegate,
  "transfer-fee": AuthorityType.TransferFeeConfig,
  "fee-withdrawal": AuthorityType.WithheldWithdraw,
  "transfer-hook": AuthorityType.TransferHookProgramId,
  "interest-rate": AuthorityType.InterestRate,
  scale: AuthorityType.ScaledUiAmountConfig,
  pause: AuthorityType.PausableConfig,
} as const;

export type AuthorityKind = keyof typeof AUTHORITY_TYPES | "metadata" | "collection";
export const AUTHORITY_KINDS = [...Object.keys(AUTHORITY_TYPES), "metadata", "collection"] as AuthorityKind[];

/** The name under which `mintAuthorities` lists it. */
export function powerOf(kind: AuthorityKind): string {
  return kind === "permanent-delegate" ? "permanent delegate" : `${kind.replace("-", " ")} authority`;
}

/** An authority sent where nobody can sign is given up by accident. */
export function assertCanSign(heir: Recipient): void {
  assertCanHold({ ...heir, allowProgramOwner: true });
  const { address, account, allowProgramOwner } = heir;
  const isWallet = isOnCurve(address) && (account?.owner ?? SYSTEM_PROGRAM) === SYSTEM_PROGRAM;
  if (isWallet || allowProgramOwner) return;
  throw new PurserError(
    "UNSAFE_RECIPIENT",
    `${address} is not a wallet, so only a program could use the authority.`,
    "If it is a multisig or its vault, pass allowProgramOwner: true.",
  );
}

/** Hands an authority to `heir`, or gives it up when that is null. */
export function setAuthority(
  wallet: string,
  token: Token,
  kind: AuthorityKind,
  heir: string | null,
): TransactionInstruction {
  const [mint, current, programId] = [token.mint.address, new PublicKey(wallet), new PublicKey(token.program)];
  const newAuthority = heir === null ? null : new PublicKey(heir);
  if (kind === "metadata")
    return createUpdateAuthorityInstruction({ programId, metadata: mint, oldAuthority: current, newAuthority });
  if (kind === "collection")
    return createUpdateGroupAuthorityInstruction({ programId, group: mint, currentAuthority: current, newAuthority });
  return createSetAuthorityInstruction(mint, current, AUTHORITY_TYPES[kind], newAuthority, [], programId);
}
