import type { Instruction, PlainTransaction } from "../../chain/history/decode-transaction.ts";
import { programName } from "../../chain/history/programs.ts";
import { readStep } from "../../chain/history/read-step.ts";
import type { Scene, Step } from "../../chain/history/step.ts";
import {
  ASSOCIATED_TOKEN_PROGRAM,
  COMPUTE_BUDGET_PROGRAM,
  MEMO_PROGRAMS,
  STAKE_PROGRAM,
  SYSTEM_PROGRAM,
  TOKEN_PROGRAMS,
} from "../../core/programs.ts";
import { associatedAddress } from "../../tools/token/token-accounts.ts";
import { isUnshared } from "../effects/control.ts";
import type { Examination } from "../effects/examine.ts";
import { decodedAssets } from "../effects/movements.ts";
import type { Reason } from "../policy/reasons.ts";

const TRANSFER_WITH_SEED = 11;
const HARMLESS = [COMPUTE_BUDGET_PROGRAM, ...MEMO_PROGRAMS];
const DECODED = [SYSTEM_PROGRAM, STAKE_PROGRAM, ASSOCIATED_TOKEN_PROGRAM, ...TOKEN_PROGRAMS];
/** Uses of the wallet's authorities that move nothing, and so meet no limit. */
const GOVERNING = ["freeze", "thaw", "update", "add", "delegate", "deactivate"];

/** Accounts made from the wallet and a seed, which its signature can spend from though nothing in them says so. */
export function seededAccounts({ instructions }: PlainTransaction, wallet: string): Set<string> {
  const spends = ({ program, accounts, data }: Instruction): boolean =>
    program === SYSTEM_PROGRAM && data[0] === TRANSFER_WITH_SEED && accounts[1] === wallet;
  return new Set(instructions.filter(spends).flatMap(({ accounts }) => accounts[0] ?? []));
}

/** Whether nobody else can change what an account holds, or who gets it, before the transaction lands. */
function isPrivate(address: string, { holdings }: Scene, wallet: string, { transitions }: Examination): boolean {
  const before = transitions.find((transition) => transition.address === address)?.before ?? null;
  const assets = decodedAssets(before);
  if (assets || address === wallet) return (assets ?? []).every((asset) => isUnshared(asset, wallet));
  const { owner, mint = "" } = holdings.get(address) ?? {};
  if (owner !== wallet) return false;
  return !before || TOKEN_PROGRAMS.some((program) => address === associatedAddress(wallet, mint, program));
}

function concernOf(
  { program, accounts }: Instruction,
  step: Step,
  scene: Scene,
  wallet: string,
  examination: Examination,
): Reason | undefined {
  const { actor, verb, object, weight, sweep } = step;
  const { effects } = examination;
  if (sweep && ![sweep.from, sweep.to].every((address) => isPrivate(address, scene, wallet, examination)))
    return { kind: "sweep", ...sweep };
  // A multisig's signers follow it. What it holds is not the wallet's, so no limit would count it.
  if (
    TOKEN_PROGRAMS.includes(program) &&
    actor !== wallet &&
    accounts.includes(actor) &&
    accounts.lastIndexOf(wallet) > accounts.indexOf(actor)
  ) {
    return { kind: "multisig-signature", multisig: actor, act: `${verb} ${object}` };
  }
  // Granting a power that is already granted changes nothing now, but renews it if it is used up before this lands.
  const isUnseen =
    weight === "power" && actor === wallet && !effects.authorityChanges.some(({ account }) => account === accounts[0]);
  const governs = GOVERNING.includes(verb) && accounts.includes(wallet);
  return isUnseen || governs ? { kind: "authority-use", act: `${verb} ${object}` } : undefined;
}

/** What simulation cannot vouch for. */
export function risksOf(
  { instructions, inner }: PlainTransaction,
  scene: Scene,
  wallet: string,
  examination: Examination,
): Reason[] {
  const outer = instructions
    .filter(({ program }) => !HARMLESS.includes(program))
    .map((instruction) => ({ instruction, step: readStep(instruction, scene) }));
  // Inner calls to the programs that we know show in the accounts that they change.
  const unread = [
    ...outer.filter(({ step }) => !step).map(({ instruction }) => instruction.program),
    ...inner
      .map(({ program }) => program)
      .filter((program) => !DECODED.includes(program) && !HARMLESS.includes(program)),
  ];
  return [
    ...outer.flatMap(
      ({ instruction, step }) => (step && concernOf(instruction, step, scene, wallet, examination)) ?? [],
    ),
    ...[...new Set(unread)].map(
      (program): Reason => ({ kind: "unknown-program", program, name: programName(program) }),
    ),
  ];
}
