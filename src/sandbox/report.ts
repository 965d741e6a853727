import { toBase58 } from "@exodus/bytes/base58.js";
import type { FailedTransactionMetadata, TransactionMetadata } from "litesvm/dist/internal.js";

/** In Agave's JSON shape: a name, or an object with one key. */
export type TransactionError = string | Record<string, unknown>;

export interface InnerInstruction {
  programIdIndex: number;
  accounts: number[];
  data: string;
  stackHeight: number;
}

/** What the runtime says of one execution. */
export interface Report {
  err: TransactionError | null;
  logs: string[];
  fee: bigint;
  unitsConsumed: bigint;
  loadedAccountsDataSize: number;
  innerInstructions: { index: number; instructions: InnerInstruction[] }[];
  returnData: { programId: string; data: [string, "base64"] } | null;
}

export function refusal(err: TransactionError): Report {
  const nothing = { fee: 0n, unitsConsumed: 0n, loadedAccountsDataSize: 0 };
  return { err, logs: [], ...nothing, innerInstructions: [], returnData: null };
}

/** Rust's debug text for an error, such as `InstructionError(1, Custom(6))`, as serde would write it. */
function parseError(text: string): TransactionError {
  const [, name = text, fields] = /^(\w+)(?:\((.*)\)| \{ (.*) \})$/.exec(text)?.filter(Boolean) ?? [];
  if (fields === undefined) return name;
  const [, label, number, cause] = /^(?:(\w+): )?(\d+)(?:, (.*))?$/.exec(fields) ?? [];
  if (number === undefined) return name;
  if (cause) return { [name]: [Number(number), parseError(cause)] };
  return { [name]: label ? { [label]: Number(number) } : Number(number) };
}

const INNER_INSTRUCTION = /program_id_index: (\d+), accounts: (\[.*?\]), data: (\[.*?\]) \}, stack_height: (\d+)/g;

/**
 * From the debug text, since the getters make four native objects for each instruction. A program's logs could
 * imitate the field, but only numbers and an address follow the true one.
 */
function innerInstructionsIn(text: string): Report["innerInstructions"] {
  const field = text.slice(text.lastIndexOf("inner_instructions: ["), text.lastIndexOf("compute_units_consumed: "));
  // A group's bracket follows another bracket. Those of accounts and data follow their names.
  const groups = field.split(/(?<=\[|\], )\[/).slice(1);
  return groups
    .map((group, index) => ({
      index,
      instructions: [...group.matchAll(INNER_INSTRUCTION)].map(([, program, accounts = "", data = "", height]) => ({
        programIdIndex: Number(program),
        accounts: JSON.parse(accounts) as number[],
        data: encodeInstructionData(JSON.parse(data)),
        stackHeight: Number(height),
      })),
    }))
    .filter((group) => group.instructions.length > 0);
}

export function encodeInstructionData(data: ArrayLike<number> = []): string {
  return toBase58(Uint8Array.from(data));
}

function returnDataOf(meta: TransactionMetadata): Report["returnData"] {
  const returned = meta.returnData();
  const data = Buffer.from(returned.data()).toString("base64");
  return data ? { programId: toBase58(returned.programId()), data: [data, "base64"] } : null;
}

/** The binding gives errors as bare numbers and has no getter for the fee; its debug text has both. */
export function readReport(result: TransactionMetadata | FailedTransactionMetadata): Report {
  const text = result.toString();
  const error = /^FailedTransactionMetadata\(\w+ \{ err: (.*?), meta: /.exec(text)?.[1];
  const [, fee, loadedBytes] = /fee: (\d+), loaded_accounts_data_size: (\d+)[ })]+$/.exec(text) ?? [];
  if (fee === undefined) throw new Error("LiteSVM reported no fee");
  const meta = "meta" in result ? result.meta() : result;
  return {
    err: error ? parseError(error) : null,
    logs: meta.logs(),
    fee: BigInt(fee),
    unitsConsumed: meta.computeUnitsConsumed(),
    loadedAccountsDataSize: Number(loadedBytes),
    innerInstructions: innerInstructionsIn(text),
    returnData: returnDataOf(meta),
  };
}
