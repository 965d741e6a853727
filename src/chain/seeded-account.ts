import { PublicKey, SystemProgram, type TransactionInstruction } from "@solana/web3.js";

/** A new account whose address follows from the wallet and a seed, so that a rebuilt plan makes the same one. */
export async function seededAccount(
  wallet: string,
  seed: string,
  { programId, space, rent }: { programId: PublicKey; space: number; rent: bigint },
): Promise<{ key: PublicKey; create: TransactionInstruction }> {
  const base = new PublicKey(wallet);
  const key = await PublicKey.createWithSeed(base, seed, programId);
  const create = SystemProgram.createAccountWithSeed({
    fromPubkey: base,
    basePubkey: base,
    seed,
    newAccountPubkey: key,
    lamports: Number(rent),
    space,
    programId,
  });
  return { key, create };
}
