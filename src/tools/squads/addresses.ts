import { getU64Encoder } from "@solana/kit";
import { PublicKey } from "@solana/web3.js";
import { deriveAddress } from "../../chain/derive-address.ts";
import { SQUADS_PROGRAM } from "./layouts.ts";

const derive = (...seeds: (string | Uint8Array | PublicKey)[]): string =>
  deriveAddress(SQUADS_PROGRAM, ["multisig", ...seeds]);
const indexSeed = (index: bigint): Uint8Array => Uint8Array.from(getU64Encoder().encode(index));

export const programConfigAddress = (): string => derive("program_config");

export const multisigAddress = (createKey: string): string => derive("multisig", new PublicKey(createKey));

export const vaultAddress = (multisig: string, vaultIndex = 0): string =>
  derive(new PublicKey(multisig), "vault", Uint8Array.of(vaultIndex));

/** Holds what a proposal would do. */
export const transactionAddress = (multisig: string, index: bigint): string =>
  derive(new PublicKey(multisig), "transaction", indexSeed(index));

/** Holds a proposal's votes. */
export const proposalAddress = (multisig: string, index: bigint): string =>
  derive(new PublicKey(multisig), "transaction", indexSeed(index), "proposal");

export const spendingLimitAddress = (multisig: string, createKey: string): string =>
  derive(new PublicKey(multisig), "spending_limit", new PublicKey(createKey));
