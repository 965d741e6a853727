import { createHash, randomBytes, sign } from "node:crypto";
import { base58 } from "@scure/base";
import {
  createAssociatedTokenAccountIdempotentInstruction,
  createMintToCheckedInstruction,
  getAssociatedTokenAddressSync,
  MINT_SIZE,
  MintLayout,
} from "@solana/spl-token";
import { PublicKey, SystemProgram, type TransactionInstruction, TransactionMessage } from "@solana/web3.js";
import { keyPairFromSeed } from "../core/ed25519.ts";
import { USDC, USDC_DECIMALS } from "../core/known-tokens.ts";
import { TOKEN_PROGRAM } from "../core/programs.ts";
import { type Account, rentExemptAccount, walletAccount } from "./account.ts";
import { type Transaction, transactionOf } from "./wire.ts";

const FAUCET_RESERVE = 1_000_000_000n;

/** A real transaction, so that it reads in the history like any other, and a faucet that can afford it. */
interface Airdrop {
  transaction: Transaction;
  faucet: Account;
}

const faucetKeys = (): ReturnType<typeof keyPairFromSeed> =>
  keyPairFromSeed(createHash("sha256").update("purser sandbox faucet").digest());

function signedByFaucet(build: (faucet: PublicKey) => TransactionInstruction[]): Transaction {
  const { privateKey, publicKey } = faucetKeys();
  const payerKey = new PublicKey(publicKey);
  // Random in place of a blockhash, so that two equal requests in one slot both pay.
  const recentBlockhash = base58.encode(randomBytes(32));
  const message = new TransactionMessage({ payerKey, recentBlockhash, instructions: build(payerKey) })
    .compileToLegacyMessage()
    .serialize();
  return transactionOf(message, sign(null, message, privateKey));
}

export function airdrop(recipient: string, lamports: bigint): Airdrop {
  const toPubkey = new PublicKey(recipient);
  return {
    transaction: signedByFaucet((fromPubkey) => [SystemProgram.transfer({ fromPubkey, toPubkey, lamports })]),
    faucet: walletAccount(lamports + FAUCET_RESERVE),
  };
}

export function airdropUsdc(recipient: string, units: bigint): Airdrop {
  const [mint, owner] = [new PublicKey(USDC), new PublicKey(recipient)];
  const account = getAssociatedTokenAddressSync(mint, owner, true);
  const transaction = signedByFaucet((faucet) => [
    createAssociatedTokenAccountIdempotentInstruction(faucet, account, owner, mint),
    createMintToCheckedInstruction(mint, account, faucet, units, USDC_DECIMALS),
  ]);
  return { transaction, faucet: walletAccount(FAUCET_RESERVE) };
}

/** With no supply yet, and the faucet as its mint authority. */
export function usdcMint(): Account {
  const data = Buffer.alloc(MINT_SIZE);
  MintLayout.encode(
    {
      mintAuthorityOption: 1,
      mintAuthority: new PublicKey(faucetKeys().publicKey),
      supply: 0n,
      decimals: USDC_DECIMALS,
      isInitialized: true,
      freezeAuthorityOption: 0,
      freezeAuthority: PublicKey.default,
    },
    data,
  );
  return rentExemptAccount(TOKEN_PROGRAM, data);
}
