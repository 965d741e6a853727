import type { DecodedInstruction, Scene } from "../../chain/decoded-instruction.ts";
import type { Instruction } from "../../chain/history/decode-transaction.ts";
import { isAside } from "../../chain/history/programs.ts";
import { TOKEN_PROGRAMS } from "../../core/programs.ts";
import { associatedAddress } from "../../tools/token/token-accounts.ts";
import { isUnshared } from "../effects/control.ts";
import type { Examination } from "../effects/examine.ts";
import type { Transition } from "../effects/simulate.ts";
import type { Step } from "../plan.ts";
import type { Reason } from "../policy/reasons.ts";

/** An outer instruction, and what it does if a protocol can say. */
export interface Reading {
  instruction: Instruction;
  decoded?: DecodedInstruction;
}

interface Examined extends Examination {
  wallet: string;
  step?: Step;
  scene: Scene;
}

const transitionOf = (address: string, { transitions }: Examined): Transition =>
  transitions.find((transition) => transition.address === address) ?? { address, before: null, after: null };

function isWalletsAssociated(address: string, { wallet, scene }: Examined): boolean {
  const mint = scene.holdings.get(address)?.mint;
  return !!mint && TOKEN_PROGRAMS.some((program) => address === associatedAddress(wallet, mint, program));
}

/** Whether the transaction makes an account that a protocol knows, at an address that held nothing. */
function isOpenedHere(address: string, examined: Examined): boolean {
  // Others pay the wallet at such an address, so it was the wallet's while it was still blank.
  if (isWalletsAssociated(address, examined)) return false;
  const { before, after } = transitionOf(address, examined);
  const { protocols } = examined.scene;
  return !before && (!after || !!protocols.decodeAccount(after));
}

/** Whether nobody else can change what an account holds, or who gets it, before the transaction lands. */
function isPrivate(address: string, examined: Examined): boolean {
  const { wallet, scene } = examined;
  const { before } = transitionOf(address, examined);
  const assets = scene.protocols.assetsOf(before);
  if (assets || address === wallet) return (assets ?? []).every((asset) => isUnshared(asset, wallet));
  return scene.holdings.get(address)?.owner === wallet && (!before || isWalletsAssociated(address, examined));
}

/** Whether it uses a power of the wallet's in a way that no limit, and no change of authority, would show. */
function usesAuthority({ accounts }: Instruction, decoded: DecodedInstruction, examined: Examined): boolean {
  const { wallet, step, effects } = examined;
  const { actor, kind, subject = accounts[0] ?? "" } = decoded;
  // Setting up an account that is already in use governs it.
  const governs = kind === "governance" || (kind === "setup" && !!decoded.subject && !isOpenedHere(subject, examined));
  if (!governs && kind !== "handover") return false;
  // A plan may use the powers that it declares, and those over an account that it opens itself.
  if (step && (step.intent.governs?.includes(subject) || isOpenedHere(subject, examined))) return false;
  if (governs) return accounts.includes(wallet);
  // The System and Stake programs take any signer in the list as the authority, wherever it stands.
  const isWallets = actor === wallet || accounts.lastIndexOf(wallet) > accounts.indexOf(actor);
  // Granting a power that is already granted changes nothing now, but renews it if it is used up before this lands.
  return isWallets && !effects.authorityChanges.some(({ account }) => account === subject);
}

function riskOf(instruction: Instruction, decoded: DecodedInstruction, examined: Examined): Reason | undefined {
  const { wallet, scene } = examined;
  const { actor, sweep, cosigners } = decoded;
  const act = (): string => {
    const { verb, object } = scene.protocols.decodeInstruction(instruction, scene) ?? decoded;
    return `${verb} ${object}`;
  };
  if (sweep && ![sweep.from, sweep.to].every((address) => isPrivate(address, examined)))
    return { kind: "sweep", ...sweep };
  // What a multisig holds is not the wallet's, so no limit would count it.
  if (actor !== wallet && cosigners?.includes(wallet))
    return { kind: "multisig-signature", multisig: actor, act: act() };
  return usesAuthority(instruction, decoded, examined) ? { kind: "authority-use", act: act() } : undefined;
}

/** A route cannot be decoded, so a step that takes one through an exchange's protocol is held by `limitExposure`. */
function unknownPrograms(
  readings: Reading[],
  inner: Instruction[],
  { step, scene: { protocols } }: Examined,
): string[] {
  const isHeld = (program: string): boolean =>
    step?.commitment?.terms.program === program || (!!step?.exposes && !!protocols.of(program)?.isExchange);
  const outer = readings.flatMap(({ instruction: { program }, decoded }) =>
    decoded || isHeld(program) ? [] : program,
  );
  if (step && outer.length === 0) return [];
  // Inner calls to the programs that we know show in the accounts that they change.
  const called = inner.filter((one) => !isAside(one) && !protocols.showsInAccounts(one.program));
  return [...new Set([...outer, ...called.map(({ program }) => program)])];
}

/** What the simulation cannot vouch for. */
export function risksOf(readings: Reading[], inner: Instruction[], examined: Examined): Reason[] {
  const { protocols } = examined.scene;
  return [
    ...readings.flatMap(({ instruction, decoded }) => (decoded && riskOf(instruction, decoded, examined)) ?? []),
    ...unknownPrograms(readings, inner, examined).map(
      (program): Reason => ({ kind: "unknown-program", program, name: protocols.programName(program) }),
    ),
  ];
}
