import {
  ComputeBudgetProgram,
  MessageV0,
  PACKET_DATA_SIZE,
  PublicKey,
  type TransactionInstruction,
  TransactionMessage,
  type VersionedMessage,
} from "@solana/web3.js";
import { LAMPORTS_PER_SIGNATURE } from "../chain/fees.ts";
import { PurserError } from "../core/errors.ts";
import type { UnsignedTransaction } from "./effects/simulate.ts";
import type { Step } from "./plan.ts";
import { type Sign, signerFromSeed } from "./signer.ts";
import { sizeOf } from "./transaction-size.ts";
import { encodeVersion1, VERSION_1_BYTES } from "./version-1.ts";

export const MAX_COMPUTE_UNITS = 1_400_000n;
/** Mainnet locks no more for one transaction, though test nodes do. */
const MOST_ACCOUNTS = 64;
export const MICRO = 1_000_000n;
const NO_SIGNATURE = new Uint8Array(64);
const NO_BLOCKHASH = PublicKey.default.toBase58();

export interface Budget {
  units: bigint;
  /** Micro-lamports a unit. */
  price: bigint;
}

const LARGEST_BUDGET: Budget = { units: MAX_COMPUTE_UNITS, price: 0n };

type Compilable = Pick<Step, "instructions" | "lookupTables" | "budgetFirst" | "version">;

interface Compiled {
  /** For version 1, only its accounts and instructions: web3.js cannot write that form. */
  message: VersionedMessage;
  /** What is signed. */
  bytes: Uint8Array;
}

/** In lamports. The chain rounds up. */
export const priorityFeeOf = ({ units, price }: Budget): bigint => (units * price + MICRO - 1n) / MICRO;

/** The budget goes last by default, so that a step's instructions keep their own indexes. Version 1 has it elsewhere. */
function withBudget({ instructions, budgetFirst, version }: Compilable, budget: Budget): TransactionInstruction[] {
  if (version === 1) return instructions;
  const limits = [
    ComputeBudgetProgram.setComputeUnitLimit({ units: Number(budget.units) }),
    ComputeBudgetProgram.setComputeUnitPrice({ microLamports: budget.price }),
  ];
  return budgetFirst ? [...limits, ...instructions] : [...instructions, ...limits];
}

function compile(step: Compilable, wallet: string, budget: Budget, recentBlockhash: string): Compiled {
  const [payerKey, instructions] = [new PublicKey(wallet), withBudget(step, budget)];
  if (step.version === 1) {
    const message = MessageV0.compile({ payerKey, recentBlockhash, instructions });
    return { message, bytes: encodeVersion1(message, budget.units, priorityFeeOf(budget)) };
  }
  const draft = new TransactionMessage({ payerKey, recentBlockhash, instructions });
  const tables = step.lookupTables;
  const message = tables?.length ? draft.compileToV0Message(tables) : draft.compileToLegacyMessage();
  return { message, bytes: message.serialize() };
}

const signersOf = ({ staticAccountKeys, header }: VersionedMessage): PublicKey[] =>
  staticAccountKeys.slice(0, header.numRequiredSignatures);

/** Version 1 has its signatures last, and no count of them. */
function wireOf({ version }: Compilable, bytes: Uint8Array, signatures: Uint8Array[]): Uint8Array {
  return Buffer.concat(
    version === 1 ? [bytes, ...signatures] : [Uint8Array.of(signatures.length), ...signatures, bytes],
  );
}

const mostBytes = ({ version }: Compilable): number => (version === 1 ? VERSION_1_BYTES : PACKET_DATA_SIZE);

/** The program of each instruction, as far as the step's last, by the index that a failure gives. */
export function programsOf({ instructions, budgetFirst, version }: Compilable): string[] {
  const budget = budgetFirst && version !== 1 ? [ComputeBudgetProgram.programId, ComputeBudgetProgram.programId] : [];
  return [...budget, ...instructions.map(({ programId }) => programId)].map(String);
}

function compileIfFits(step: Compilable, wallet: string): { message: VersionedMessage; wire: Uint8Array } | undefined {
  try {
    const { message, bytes } = compile(step, wallet, LARGEST_BUDGET, NO_BLOCKHASH);
    const wire = wireOf(
      step,
      bytes,
      signersOf(message).map(() => NO_SIGNATURE),
    );
    const loaded = message.addressTableLookups.flatMap((lookup) => [
      ...lookup.writableIndexes,
      ...lookup.readonlyIndexes,
    ]);
    const fits = wire.length <= mostBytes(step) && message.staticAccountKeys.length + loaded.length <= MOST_ACCOUNTS;
    return fits ? { message, wire } : undefined;
  } catch (error) {
    // web3.js overruns its own buffer on a message that is far too large.
    if (error instanceof RangeError || /too large|overruns|Max static account keys/i.test(String(error)))
      return undefined;
    throw error;
  }
}

/** Whether these instructions fit in one transaction, with the compute budget that the spend path adds. */
export function fitsInTransaction(step: Compilable, wallet: string): boolean {
  if (step.lookupTables?.length) return compileIfFits(step, wallet) !== undefined;
  const { bytes, accounts } = sizeOf(withBudget(step, LARGEST_BUDGET), wallet, step.version);
  return bytes <= mostBytes(step) && accounts <= MOST_ACCOUNTS;
}

/** The step with the largest compute budget and no priority fee, for simulation. */
export function unsignedOf(
  step: Compilable & { signers?: { publicKey: PublicKey }[] },
  wallet: string,
): UnsignedTransaction {
  const compiled = compileIfFits(step, wallet);
  if (!compiled) {
    throw new PurserError(
      "INVALID_INPUT",
      `The transaction would be larger than ${mostBytes(step)} bytes or ${MOST_ACCOUNTS} accounts.`,
      "Shorten its text, or do less at once.",
    );
  }
  const { message, wire } = compiled;
  const signers = signersOf(message).slice(1);
  const missing = signers.find((key) => !step.signers?.some(({ publicKey }) => publicKey.equals(key)));
  if (missing)
    throw new PurserError(
      "UNSUPPORTED",
      `The transaction needs a signature from ${missing}.`,
      "Use an account that this wallet controls.",
    );

  const keys = message
    .getAccountKeys({ addressLookupTableAccounts: step.lookupTables })
    .keySegments()
    .flat()
    .map(String);
  const signerCount = message.header.numRequiredSignatures;
  const instructions = message.compiledInstructions.map(({ programIdIndex, accountKeyIndexes, data }) => ({
    programIdIndex,
    accounts: accountKeyIndexes,
    data: Buffer.from(data),
  }));
  return {
    wire,
    keys,
    writable: keys.filter((_, index) => message.isAccountWritable(index)),
    ownFee: LAMPORTS_PER_SIGNATURE * BigInt(signerCount),
    message: { signerCount, ownKeys: keys, instructions },
  };
}

/** The final wire bytes. `sign` gives the wallet's signature. */
export async function signStep(
  step: Step,
  wallet: string,
  budget: Budget,
  blockhash: string,
  sign: Sign,
): Promise<Uint8Array> {
  const { message, bytes } = compile(step, wallet, budget, blockhash);
  const others = signersOf(message)
    .slice(1)
    .map((key) => {
      const secretKey = step.signers?.find(({ publicKey }) => publicKey.equals(key))?.secretKey;
      return secretKey ? signerFromSeed(secretKey.subarray(0, 32)).sign(bytes) : NO_SIGNATURE;
    });
  return wireOf(step, bytes, await Promise.all([sign(bytes), ...others]));
}
