import { SOL, WRAPPED_SOL } from "../../core/known-tokens.ts";
import { ASSOCIATED_TOKEN_PROGRAM, STAKE_PROGRAM, SYSTEM_PROGRAM, TOKEN_PROGRAMS } from "../../core/programs.ts";
import { openedFor, tokenStep } from "../../tools/token/decode-instruction.ts";
import { addressAt } from "../derive-address.ts";
import type { Instruction, PlainTransaction } from "./decode-transaction.ts";
import { type Holding, type Scene, type Step, transferStep } from "./step.ts";

const SYSTEM = {
  create: 0,
  assign: 1,
  transfer: 2,
  createWithSeed: 3,
  advanceNonce: 4,
  authorizeNonce: 7,
  allocate: 8,
};
const STAKE = {
  initialize: 0,
  authorize: 1,
  delegate: 2,
  split: 3,
  withdraw: 4,
  deactivate: 5,
  lockup: 6,
  merge: 7,
  authorizeChecked: 10,
};

const isTokenProgram = (program: string): boolean => TOKEN_PROGRAMS.includes(program);

/** `offset` is where the lamports begin; the size and the owning program follow them. */
function creation({ accounts: [actor = "", created = ""], data }: Instruction, offset: number, scene: Scene): Step {
  const [deposit, owner] = [scene.words.phrase(data.readBigUInt64LE(offset), SOL), addressAt(data, offset + 16)];
  const object = `${deposit} into new ${owner === STAKE_PROGRAM ? "stake " : ""}account ${created}`;
  return { actor, verb: "put", object, weight: isTokenProgram(owner) ? "setup" : undefined };
}

function systemStep(instruction: Instruction, scene: Scene): Step | undefined {
  const { accounts, data } = instruction;
  const [first = "", second = "", third = ""] = accounts;
  switch (data.readUInt32LE(0)) {
    case SYSTEM.transfer: {
      const [units, holding] = [data.readBigUInt64LE(4), scene.holdings.get(second)];
      if (holding?.mint === WRAPPED_SOL && holding.owner === first)
        return { actor: first, verb: "wrap", object: scene.words.phrase(units, SOL) };
      return transferStep({ from: first, to: second, token: SOL, units }, scene);
    }
    case SYSTEM.create:
      return creation(instruction, 4, scene);
    case SYSTEM.createWithSeed:
      return creation(instruction, 44 + data.readUInt32LE(36), scene);
    case SYSTEM.assign:
      return {
        actor: first,
        verb: "give",
        object: `control of itself to program ${addressAt(data, 4)}`,
        weight: "power",
      };
    case SYSTEM.authorizeNonce:
      return {
        actor: second,
        verb: "give",
        object: `nonce account ${first} to ${addressAt(data, 4)}`,
        weight: "power",
      };
    case SYSTEM.advanceNonce:
      return { actor: third, verb: "advance", object: `nonce account ${first}`, weight: "setup" };
    case SYSTEM.allocate:
      return { actor: scene.payer, verb: "allocate", object: `space in ${first}` };
    default:
      return undefined;
  }
}

function stakeStep({ accounts, data }: Instruction, { payer, words }: Scene): Step | undefined {
  const at = (index: number): string => accounts[index] ?? "";
  const stake = `stake account ${at(0)}`;
  const sol = (): string => words.phrase(data.readBigUInt64LE(4), SOL);
  const handOver = (actor: string, heir: string, role: number): Step => {
    const object = `the ${role === 0 ? "staking" : "withdrawal"} authority of ${stake} to ${heir}`;
    return { actor, verb: "give", object, weight: "power" };
  };
  switch (data.readUInt32LE(0)) {
    case STAKE.initialize: {
      const withdrawer = addressAt(data, 36);
      if (withdrawer !== payer) return handOver(payer, withdrawer, 1);
      return { actor: payer, verb: "prepare", object: stake, weight: "setup" };
    }
    case STAKE.authorize:
      return handOver(at(2), addressAt(data, 4), data.readUInt32LE(36));
    case STAKE.authorizeChecked:
      return handOver(at(2), at(3), data.readUInt32LE(4));
    case STAKE.delegate:
      return { actor: accounts.at(-1) ?? payer, verb: "delegate", object: `${stake} to validator ${at(1)}` };
    case STAKE.split:
      return { actor: at(2), verb: "split", object: `${sol()} from ${stake} into ${at(1)}` };
    case STAKE.withdraw:
      return { actor: accounts[4] ?? at(2), verb: "withdraw", object: `${sol()} from ${stake} to ${at(1)}` };
    case STAKE.deactivate:
      return { actor: accounts.at(-1) ?? payer, verb: "deactivate", object: stake };
    case STAKE.lockup:
      return { actor: at(1), verb: "change", object: `the lockup of ${stake}`, weight: "power" };
    case STAKE.merge:
      return {
        actor: accounts.at(-1) ?? payer,
        verb: "merge",
        object: `${at(1)} into ${stake}`,
        sweep: { from: at(1), to: at(0) },
      };
    default:
      return undefined;
  }
}

function opensAssociated({ program, accounts, data }: Instruction): boolean {
  return program === ASSOCIATED_TOKEN_PROGRAM && accounts.length >= 4 && (data[0] ?? 0) <= 1;
}

/** Undefined for an instruction that we cannot read, which includes one that its program would refuse as too short. */
export function readStep(instruction: Instruction, scene: Scene): Step | undefined {
  const { program, accounts } = instruction;
  if (accounts.length === 0) return undefined;
  if (opensAssociated(instruction)) {
    const [actor = "", , owner] = accounts;
    return { actor, verb: "open", object: `a token account for ${owner}`, weight: "setup", plural: "token accounts" };
  }
  try {
    if (program === SYSTEM_PROGRAM) return systemStep(instruction, scene);
    if (program === STAKE_PROGRAM) return stakeStep(instruction, scene);
    return isTokenProgram(program) ? tokenStep(instruction, scene) : undefined;
  } catch (error) {
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}

/** Token accounts that a transaction opens. Its balances miss those that it also closes, or failed to open. */
export function openedHoldings({ instructions, inner }: PlainTransaction): [string, Holding][] {
  return [...instructions, ...inner].flatMap((instruction): [string, Holding][] => {
    const [first = "", second = "", third = "", fourth = ""] = instruction.accounts;
    if (opensAssociated(instruction)) return [[second, { owner: third, mint: fourth }]];
    const owner = isTokenProgram(instruction.program) && second ? openedFor(instruction) : undefined;
    return owner ? [[first, { owner, mint: second }]] : [];
  });
}
