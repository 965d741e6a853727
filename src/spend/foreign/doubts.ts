import type { DecodedInstruction, Scene } from "../../chain/decoded-instruction.ts";
import type { Instruction, PlainTransaction } from "../../chain/history/decode-transaction.ts";
import { isAside } from "../../chain/history/programs.ts";
import type { Protocols } from "../../chain/protocols.ts";
import { TOKEN_PROGRAMS } from "../../core/programs.ts";
import { associatedAddress } from "../../tools/token/token-accounts.ts";
import { isUnshared } from "../effects/control.ts";
import type { Examination } from "../effects/examine.ts";
import type { Reason } from "../policy/reasons.ts";

/** Accounts made from the wallet and a seed, which its signature can spend from though nothing in them says so. */
export function seededAccounts({ instructions }: PlainTransaction, wallet: string, protocols: Protocols): Set<string> {
  const decoded = instructions.flatMap((instruction) => protocols.decodeInstruction(instruction) ?? []);
  return new Set(decoded.flatMap(({ actor, spendsFrom }) => (actor === wallet && spendsFrom) || []));
}

/** Whether nobody else can change what an account holds, or who gets it, before the transaction lands. */
function isPrivate(
  address: string,
  { holdings, protocols }: Scene,
  wallet: string,
  { transitions }: Examination,
): boolean {
  const before = transitions.find((transition) => transition.address === address)?.before ?? null;
  const assets = protocols.assetsOf(before);
  if (assets || address === wallet) return (assets ?? []).every((asset) => isUnshared(asset, wallet));
  const { owner, mint = "" } = holdings.get(address) ?? {};
  if (owner !== wallet) return false;
  return !before || TOKEN_PROGRAMS.some((program) => address === associatedAddress(wallet, mint, program));
}

function concernOf(
  { accounts }: Instruction,
  step: DecodedInstruction,
  scene: Scene,
  wallet: string,
  examination: Examination,
): Reason | undefined {
  const { actor, verb, object, kind, sweep, cosigners, subject = accounts[0] } = step;
  const { effects } = examination;
  if (sweep && ![sweep.from, sweep.to].every((address) => isPrivate(address, scene, wallet, examination)))
    return { kind: "sweep", ...sweep };
  // What a multisig holds is not the wallet's, so no limit would count it.
  if (actor !== wallet && cosigners?.includes(wallet))
    return { kind: "multisig-signature", multisig: actor, act: `${verb} ${object}` };
  // The System and Stake programs take any signer in the list as the authority, wherever it stands.
  const isWallets = actor === wallet || accounts.lastIndexOf(wallet) > accounts.indexOf(actor);
  // Granting a power that is already granted changes nothing now, but renews it if it is used up before this lands.
  const isUnseen =
    kind === "handover" && isWallets && !effects.authorityChanges.some(({ account }) => account === subject);
  const governs = kind === "governance" && accounts.includes(wallet);
  return isUnseen || governs ? { kind: "authority-use", act: `${verb} ${object}` } : undefined;
}

/** What simulation cannot vouch for. */
export function risksOf(
  { instructions, inner }: PlainTransaction,
  scene: Scene,
  wallet: string,
  examination: Examination,
): Reason[] {
  const { protocols } = scene;
  const outer = instructions
    .filter((instruction) => !isAside(instruction))
    .map((instruction) => ({ instruction, step: protocols.decodeInstruction(instruction, scene) }));
  // Inner calls to the programs that we know show in the accounts that they change.
  const unread = [
    ...outer.filter(({ step }) => !step).map(({ instruction }) => instruction.program),
    ...inner
      .filter((instruction) => !isAside(instruction) && !protocols.showsInAccounts(instruction.program))
      .map(({ program }) => program),
  ];
  return [
    ...outer.flatMap(
      ({ instruction, step }) => (step && concernOf(instruction, step, scene, wallet, examination)) ?? [],
    ),
    ...[...new Set(unread)].map(
      (program): Reason => ({ kind: "unknown-program", program, name: protocols.programName(program) }),
    ),
  ];
}
