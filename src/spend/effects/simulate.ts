import { AccountLayout, getTransferFeeAmount } from "@solana/spl-token";
import type { Base64EncodedWireTransaction } from "@solana/transactions";
import { type Account, decodeAccount, getAccounts, rpcAddress } from "../../chain/accounts.ts";
import { type Balances, netChanges } from "../../chain/balance-changes.ts";
import { describeFailure, type Failure, type Trace } from "../../chain/failure.ts";
import type { Message } from "../../chain/history/decode-transaction.ts";
import type { Chain } from "../../chain/rpc/connection.ts";
import { sum } from "../../core/amounts.ts";
import { pause, type Wait } from "../../core/deadline.ts";
import { PurserError } from "../../core/errors.ts";
import { asMint, asTokenAccount } from "../../tools/token/token-accounts.ts";

/** A transaction to simulate. It need not be signed. */
export interface UnsignedTransaction {
  wire: Uint8Array;
  /** Its instructions, with lookup tables resolved. */
  message: Message;
  /** Every account in the transaction's own order, lookup tables resolved. */
  keys: string[];
  writable: string[];
  /**
   * The network fee of a transaction that is wholly ours. Absent for one built elsewhere, or calling a program that
   * was: its author may be timing other transactions against us, so sums that add up prove nothing.
   */
  ownFee?: bigint;
  /** A durable nonce stands in the blockhash's place, and must not be replaced. */
  isDurable?: boolean;
}

/** A writable account on both sides of a simulation. */
export interface Transition {
  address: string;
  before: Account | null;
  after: Account | null;
}

export interface Simulation {
  transitions: Transition[];
  unitsConsumed: bigint;
  logs?: readonly string[] | null;
  /** As the node gave them: parsed where it could, so in two shapes. */
  innerInstructions: unknown;
}

interface Run extends Omit<Simulation, "transitions"> {
  after: (Account | null)[];
  reported: { [Field in keyof Balances]?: Balances[Field] | null };
}

/** The simulation ran, and the transaction failed in it. */
export class WouldFail extends PurserError {
  readonly trace: Trace;

  constructor({ reason, lacksFunds, remedy }: Failure, trace: Trace) {
    const usual = lacksFunds ? "Add funds or send less." : "Check the arguments and the accounts involved.";
    super(
      lacksFunds ? "INSUFFICIENT_FUNDS" : "SIMULATION_FAILED",
      `The transaction would fail: ${reason}.`,
      remedy ?? usual,
    );
    this.trace = trace;
  }
}

async function run(chain: Chain, unsigned: UnsignedTransaction): Promise<Run> {
  const wire = Buffer.from(unsigned.wire).toString("base64") as Base64EncodedWireTransaction;
  const accounts = { addresses: unsigned.writable.map(rpcAddress), encoding: "base64" } as const;
  const blockhash = { replaceRecentBlockhash: !unsigned.isDurable as true };
  const { value } = await chain.rpc
    .simulateTransaction(wire, { encoding: "base64", ...blockhash, innerInstructions: true, accounts })
    .send();
  const trace = { logs: value.logs, units: value.unitsConsumed };
  if (value.err) throw new WouldFail(describeFailure(chain.protocols, value.err, trace), trace);
  if (value.accounts?.length !== unsigned.writable.length || value.unitsConsumed == null) {
    throw new PurserError(
      "SIMULATION_FAILED",
      "The node's simulation does not show what would change.",
      "Set RPC_URL to another node.",
    );
  }
  return {
    after: unsigned.writable.map((address, index) => decodeAccount(address, value.accounts[index])),
    unitsConsumed: value.unitsConsumed,
    logs: value.logs,
    innerInstructions: value.innerInstructions,
    reported: value as Run["reported"],
  };
}

/** An account as we read it, with the balances that the simulation itself started from. Undefined if they cannot be joined. */
function withReportedBalances(read: Account | null, index: number, { reported }: Run): Account | null | undefined {
  const lamports = reported.preBalances?.[index];
  if (lamports === 0n) return null;
  if (lamports === undefined || !read) return undefined;
  const held = asTokenAccount(read);
  const balance = reported.preTokenBalances?.find(({ accountIndex }) => Number(accountIndex) === index);
  if (!held) return balance ? undefined : { ...read, lamports };
  if (balance?.mint !== held.mint || balance.owner !== held.owner) return undefined;
  const data = Buffer.from(read.data);
  AccountLayout.encode({ ...AccountLayout.decode(data), amount: BigInt(balance.uiTokenAmount.amount) }, data);
  return { ...read, lamports, data };
}

/** Any other transaction of this wallet pays a fee, so one that landed in between upsets these sums. */
function addsUp(transitions: Transition[], fee: bigint): boolean {
  const lamports = sum(transitions.map(({ before, after }) => (after?.lamports ?? 0n) - (before?.lamports ?? 0n)));
  const unexplained = (account: Account | null, sign: bigint): { owner: string; token: string; units: bigint }[] => {
    const [held, mint] = [asTokenAccount(account), asMint(account)];
    if (mint) return [{ owner: "", token: mint.address.toBase58(), units: -sign * mint.supply }];
    if (!held || held.state.isNative) return [];
    return [
      {
        owner: "",
        token: held.mint,
        units: sign * (held.amount + (getTransferFeeAmount(held.state)?.withheldAmount ?? 0n)),
      },
    ];
  };
  const tokens = netChanges(
    transitions.flatMap(({ before, after }) => [...unexplained(before, -1n), ...unexplained(after, 1n)]),
  );
  return lamports === -fee && tokens.length === 0;
}

function same(a: Account | null, b: Account | null): boolean {
  return a && b ? a.lamports === b.lamports && a.owner === b.owner && a.data.equals(b.data) : a === b;
}

/**
 * Simulates, and pairs the result with the state that the simulation started from. That state is read apart, so
 * a payment landing in between would cause a false refusal or hide an outflow. A pair is accepted only when the
 * node reported the starting balances, or every unit is accounted for, or reads on both sides agree.
 */
export async function simulate(chain: Chain, unsigned: UnsignedTransaction, wait: Wait): Promise<Simulation> {
  const read = (): Promise<(Account | null)[]> => getAccounts(chain, unsigned.writable);
  let [before, result] = await Promise.all([read(), run(chain, unsigned)]);
  for (let attempt = 0; ; attempt++) {
    const { after, unitsConsumed, logs, innerInstructions } = result;
    const pair = (start: (Account | null | undefined)[]): Simulation => ({
      transitions: unsigned.writable.map((address, index) => ({
        address,
        before: start[index] ?? null,
        after: after[index] ?? null,
      })),
      unitsConsumed,
      logs,
      innerInstructions,
    });
    const reported = unsigned.writable.map((address, index) =>
      withReportedBalances(before[index] ?? null, unsigned.keys.indexOf(address), result),
    );
    if (!reported.includes(undefined)) return pair(reported);
    if (unsigned.ownFee && addsUp(pair(before).transitions, unsigned.ownFee)) return pair(before);

    const latest = await read();
    // The first read ran beside the simulation, not before it, so it proves nothing here.
    if (attempt > 0 && latest.every((account, index) => same(account, before[index] ?? null))) return pair(before);
    if (attempt > 1) await pause(Math.random() * Math.min(20 * attempt, 200), wait);
    before = attempt > 1 ? await read() : latest;
    result = await run(chain, unsigned);
  }
}
