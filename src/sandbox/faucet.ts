import { createHash, randomBytes, sign } from "node:crypto";
import { base58 } from "@scure/base";
import type { Address } from "@solana/addresses";
import { getTransferSolInstructionDataEncoder } from "@solana-program/system";
import { keyPairFromSeed } from "../core/ed25519.ts";
import { SYSTEM_PROGRAM } from "../core/programs.ts";
import { type Account, walletAccount } from "./account.ts";
import { encodeMessage, type Transaction, transactionOf } from "./wire.ts";

const FAUCET_RESERVE = 1_000_000_000n;

/** A real transfer, so that it reads in the history like any other, and a faucet that can afford it. */
export function airdrop(recipient: string, lamports: bigint): { transaction: Transaction; faucet: Account } {
  const { privateKey, publicKey } = keyPairFromSeed(createHash("sha256").update("purser sandbox faucet").digest());
  const data = getTransferSolInstructionDataEncoder().encode({ amount: lamports });
  const message = encodeMessage({
    version: "legacy",
    header: { numSignerAccounts: 1, numReadonlySignerAccounts: 0, numReadonlyNonSignerAccounts: 1 },
    staticAccounts: [base58.encode(publicKey), recipient, SYSTEM_PROGRAM] as Address[],
    // Random in place of a blockhash, so that two equal requests in one slot both pay.
    lifetimeToken: base58.encode(randomBytes(32)),
    instructions: [{ programAddressIndex: 2, accountIndices: [0, 1], data }],
  });
  return {
    transaction: transactionOf(message, sign(null, message, privateKey)),
    faucet: walletAccount(lamports + FAUCET_RESERVE),
  };
}
