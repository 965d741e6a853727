import {
  ComputeBudgetProgram,
  PACKET_DATA_SIZE,
  PublicKey,
  TransactionMessage,
  type VersionedMessage,
  VersionedTransaction,
} from "@solana/web3.js";
import { LAMPORTS_PER_SIGNATURE } from "../chain/fees.ts";
import { PurserError } from "../core/errors.ts";
import type { UnsignedTransaction } from "./effects/simulate.ts";
import type { Step } from "./plan.ts";
import { type Sign, signerFromSeed } from "./signer.ts";

export const MAX_COMPUTE_UNITS = 1_400_000n;
/** Mainnet locks no more for one transaction, though test nodes do. */
const MOST_ACCOUNTS = 64;
const NO_BLOCKHASH = PublicKey.default.toBase58();

export interface Budget {
  units: bigint;
  /** Micro-lamports a unit. */
  price: bigint;
}

type Compilable = Pick<Step, "instructions" | "lookupTables" | "budgetFirst">;

/** The budget goes last by default, so that a step's instructions keep their own indexes. */
function compile(step: Compilable, wallet: string, budget: Budget, recentBlockhash: string): VersionedMessage {
  const limits = [
    ComputeBudgetProgram.setComputeUnitLimit({ units: Number(budget.units) }),
    ComputeBudgetProgram.setComputeUnitPrice({ microLamports: budget.price }),
  ];
  const instructions = step.budgetFirst ? [...limits, ...step.instructions] : [...step.instructions, ...limits];
  const message = new TransactionMessage({ payerKey: new PublicKey(wallet), recentBlockhash, instructions });
  return step.lookupTables?.length ? message.compileToV0Message(step.lookupTables) : message.compileToLegacyMessage();
}

/** The program of each instruction, as far as the step's last, by the index that a failure gives. */
export function programsOf({ instructions, budgetFirst }: Compilable): string[] {
  const budget = budgetFirst ? [ComputeBudgetProgram.programId, ComputeBudgetProgram.programId] : [];
  return [...budget, ...instructions.map(({ programId }) => programId)].map(String);
}

function compileIfFits(step: Compilable, wallet: string): { message: VersionedMessage; wire: Uint8Array } | undefined {
  try {
    const message = compile(step, wallet, { units: MAX_COMPUTE_UNITS, price: 0n }, NO_BLOCKHASH);
    const wire = new VersionedTransaction(message).serialize();
    const loaded = message.addressTableLookups.flatMap((lookup) => [
      ...lookup.writableIndexes,
      ...lookup.readonlyIndexes,
    ]);
    const fits = wire.length <= PACKET_DATA_SIZE && message.staticAccountKeys.length + loaded.length <= MOST_ACCOUNTS;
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
  return compileIfFits(step, wallet) !== undefined;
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
      `The transaction would be larger than ${PACKET_DATA_SIZE} bytes or ${MOST_ACCOUNTS} accounts.`,
      "Shorten its text, or do less at once.",
    );
  }
  const { message, wire } = compiled;
  const signers = message.staticAccountKeys.slice(1, message.header.numRequiredSignatures);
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
  const transaction = new VersionedTransaction(compile(step, wallet, budget, blockhash));
  const message = transaction.message.serialize();
  for (const { publicKey, secretKey } of step.signers ?? []) {
    transaction.addSignature(publicKey, await signerFromSeed(secretKey.subarray(0, 32)).sign(message));
  }
  transaction.addSignature(new PublicKey(wallet), await sign(message));
  return transaction.serialize();
}
