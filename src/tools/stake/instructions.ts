import type { ReadonlyUint8Array } from "@solana/kit";
import { Authorized, PublicKey, StakeProgram, TransactionInstruction } from "@solana/web3.js";
import { getSplitInstructionDataEncoder, getWithdrawInstructionDataEncoder } from "@solana-program/stake";
import { seededAccount } from "../../chain/seeded-account.ts";
import { solTransfer } from "../system/sol-transfer.ts";
import { STAKE_ACCOUNT_SIZE } from "./stake-accounts.ts";

/** What is needed to open a stake account at an address that a rebuilt plan makes again. */
export interface Opening {
  wallet: string;
  seed: string;
  rent: bigint;
}

export interface NewStake {
  address: string;
  instructions: TransactionInstruction[];
}

const open = ({ wallet, seed, rent }: Opening): ReturnType<typeof seededAccount> =>
  seededAccount(wallet, seed, { programId: StakeProgram.programId, space: STAKE_ACCOUNT_SIZE, rent });

const parties = (wallet: string, stake: string): { authorizedPubkey: PublicKey; stakePubkey: PublicKey } => ({
  authorizedPubkey: new PublicKey(wallet),
  stakePubkey: new PublicKey(stake),
});

/**
 * web3.js lists the sysvars that older Stake programs need, but rounds large amounts. So its last instruction gives the
 * accounts, and the program's own client the data.
 */
function withData(data: ReadonlyUint8Array, instructions: TransactionInstruction[]): TransactionInstruction[] {
  return instructions.slice(-1).map((last) => new TransactionInstruction({ ...last, data: Buffer.from(data) }));
}

/** The wallet is both staker and withdrawer, and there is no lockup. */
export async function delegateNew(opening: Opening, voteAccount: string, lamports: bigint): Promise<NewStake> {
  const { key, create } = await open(opening);
  const [address, wallet] = [key.toBase58(), new PublicKey(opening.wallet)];
  const instructions = [
    create,
    solTransfer(opening.wallet, address, lamports),
    StakeProgram.initialize({ stakePubkey: key, authorized: new Authorized(wallet, wallet) }),
    ...StakeProgram.delegate({ ...parties(opening.wallet, address), votePubkey: new PublicKey(voteAccount) })
      .instructions,
  ];
  return { address, instructions };
}

export function deactivate(wallet: string, stake: string): TransactionInstruction[] {
  return StakeProgram.deactivate(parties(wallet, stake)).instructions;
}

/** Only a whole account can be deactivated, so the part moves to a new one first. */
export async function deactivatePart(opening: Opening, stake: string, lamports: bigint): Promise<NewStake> {
  const { key, create } = await open(opening);
  const address = key.toBase58();
  const split = StakeProgram.split({ ...parties(opening.wallet, stake), splitStakePubkey: key, lamports: 0 }, 0);
  const data = getSplitInstructionDataEncoder().encode({ args: lamports });
  return {
    address,
    instructions: [create, ...withData(data, split.instructions), ...deactivate(opening.wallet, address)],
  };
}

export function withdraw(wallet: string, stake: string, lamports: bigint): TransactionInstruction[] {
  const { instructions } = StakeProgram.withdraw({
    ...parties(wallet, stake),
    toPubkey: new PublicKey(wallet),
    lamports: 0,
  });
  return withData(getWithdrawInstructionDataEncoder().encode({ args: lamports }), instructions);
}
