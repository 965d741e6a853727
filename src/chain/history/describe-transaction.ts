import { sum } from "../../core/amounts.ts";
import { SOL, WRAPPED_SOL } from "../../core/known-tokens.ts";
import { type BalanceChange, netChanges } from "../balance-changes.ts";
import type { Clause, Holding, Scene, Transfer } from "../decoded-instruction.ts";
import type { Protocols } from "../protocols.ts";
import type { Instruction, PlainTransaction } from "./decode-transaction.ts";
import { isAside, memosOf } from "./programs.ts";
import type { TokenWords } from "./token-words.ts";
import { joinWithAnd, type Tense, wordSteps } from "./word-steps.ts";

const MOST_LISTED = 3;

/** A transaction and what it moved, whether it landed or was simulated. */
export interface Happening {
  transaction: PlainTransaction;
  /** The payer's SOL change includes the fee. */
  changes: readonly BalanceChange[];
  fee: bigint;
  /** Whose each token account is. `openedHoldings` adds those that balances miss. */
  holdings: ReadonlyMap<string, Holding>;
  protocols: Protocols;
}

export interface Telling {
  words: TokenWords;
  tense: Tense;
  /** Tell it from this address's side, and leave its name out. */
  viewer?: string;
}

const sceneOf = ({ transaction, holdings, protocols }: Happening, words: TokenWords): Scene => ({
  payer: transaction.signers[0] ?? "",
  holdings,
  words,
  protocols,
});

function allSteps(happening: Happening, words: TokenWords): Clause[] {
  const { instructions, inner } = happening.transaction;
  return [...instructions, ...inner].flatMap(
    (instruction) => happening.protocols.decodeInstruction(instruction, sceneOf(happening, words)) ?? [],
  );
}

/** Every plain transfer, those that programs made included, between owners. */
export function transfersOf(happening: Happening, words: TokenWords): Transfer[] {
  return allSteps(happening, words).flatMap(({ transfer }) => transfer ?? []);
}

/** What an owner gained and lost apart from the fee. SOL in its token accounts, as rent or wrapped, is still its own. */
function flowsOf({ transaction, changes, fee, holdings }: Happening, owner: string): BalanceChange[] {
  const isOwn = (change: BalanceChange): boolean =>
    change.token === SOL
      ? change.owner === owner || holdings.get(change.owner)?.owner === owner
      : change.owner === owner && change.token !== WRAPPED_SOL;
  const refund = { owner, token: SOL, units: transaction.signers[0] === owner ? fee : 0n };
  return netChanges([...changes.filter(isOwn), refund].map(({ token, units }) => ({ owner, token, units })));
}

function listed(items: readonly string[], noun: string): string {
  return items.length > MOST_LISTED ? `${items.length} ${noun}` : joinWithAnd(items);
}

function phrases(flows: readonly BalanceChange[], sign: bigint, words: TokenWords): string {
  const matching = flows.filter(({ units }) => units * sign > 0n);
  return listed(
    matching.map(({ units, token }) => words.phrase(units * sign, token)),
    "different tokens",
  );
}

/** For an address that did not sign: only its balances say what reached it, after any transfer fee. */
function bystanderSteps(happening: Happening, actor: string, words: TokenWords): Clause[] {
  const flows = flowsOf(happening, actor);
  // Rent that a sender puts in a new token account is not a payment.
  const hasOwnSol = happening.changes.some(
    ({ owner, token }) => owner === actor && (token === SOL || token === WRAPPED_SOL),
  );
  const moved = flows.filter(({ token }) => token !== SOL || hasOwnSol);
  const [gained, lost] = [phrases(moved, 1n, words), phrases(moved, -1n, words)];
  const senders = transfersOf(happening, words).flatMap(({ from, to }) => (to === actor ? from : []));
  const source = listed([...new Set(senders)], "senders");
  return [
    ...(gained ? [{ actor, verb: "receive", object: source ? `${gained} from ${source}` : gained }] : []),
    ...(lost ? [{ actor, verb: "part", object: `with ${lost} without signing` }] : []),
  ];
}

/** Opening a recipient's token account costs rent, which is not part of what was sent. */
function flowsWithoutRent(happening: Happening, actor: string): BalanceChange[] {
  const isOthersRent = ({ owner, token }: BalanceChange): boolean => {
    const holding = happening.holdings.get(owner);
    return token === SOL && holding !== undefined && holding.owner !== actor && holding.mint !== WRAPPED_SOL;
  };
  const rent = sum(happening.changes.filter(isOthersRent).map(({ units }) => units));
  const all = flowsOf(happening, actor);
  return all.length > 1 ? all.filter(({ token, units }) => token !== SOL || units !== -rent) : all;
}

/** For programs whose instructions we cannot read: what the balances show, and through which programs. */
function balanceStep(happening: Happening, actor: string, unread: readonly Instruction[], words: TokenWords): Clause {
  const { instructions, inner } = happening.transaction;
  const { protocols } = happening;
  const names = [...new Set(unread.map(({ program }) => protocols.programName(program) ?? `program ${program}`))];
  const programs = listed(names, "programs");
  const flows = flowsWithoutRent(happening, actor);
  const [gained, lost] = [phrases(flows, 1n, words), phrases(flows, -1n, words)];
  const exchange = [...instructions, ...inner].find(({ program }) => protocols.isExchange(program))?.program;
  if (gained && lost && exchange)
    return { actor, verb: "swap", object: `${lost} for ${gained} on ${protocols.programName(exchange)}` };
  if (gained && lost) return { actor, verb: "give", object: `${lost} for ${gained} through ${programs}` };
  if (gained) return { actor, verb: "receive", object: `${gained} through ${programs}` };
  if (!lost) return { actor, verb: "call", object: programs };
  const isTaker = ({ token, units }: BalanceChange): boolean =>
    token !== SOL && units > 0n && flows.some((flow) => flow.token === token);
  const takers = listed([...new Set(happening.changes.filter(isTaker).map(({ owner }) => owner))], "recipients");
  return { actor, verb: "send", object: `${lost}${takers && ` to ${takers}`} through ${programs}` };
}

/** The same, where a protocol names every such instruction. The last clause tells what the balances did. */
function positionSteps(
  happening: Happening,
  actor: string,
  unread: readonly Instruction[],
  words: TokenWords,
): Clause[] | undefined {
  const { protocols, transaction } = happening;
  const acts = unread.filter((instruction) => !protocols.isUpkeep(instruction, transaction.signers));
  const events = acts.flatMap((instruction) => protocols.positionEvent(instruction) ?? []);
  if (events.length === 0 || events.length < acts.length) return undefined;
  const flows = flowsOf(happening, actor);
  const [gained, lost] = [phrases(flows, 1n, words), phrases(flows, -1n, words)];
  return [
    ...events,
    ...(lost ? [{ actor, verb: "pay", object: lost }] : []),
    ...(gained ? [{ actor, verb: "receive", object: gained }] : []),
  ];
}

/** Payments of one token by one sender become one step, once there are too many to list. */
function foldPayouts(steps: readonly Clause[], words: TokenWords): Clause[] {
  return steps.flatMap((step) => {
    const { actor, transfer } = step;
    if (!transfer || transfer.from !== actor) return step;
    const alike = steps.flatMap(({ transfer: other }) =>
      other?.from === actor && other.token === transfer.token ? other : [],
    );
    if (alike.length === 1) return step;
    const recipients = [...new Set(alike.map(({ to }) => to))];
    if (recipients.length === alike.length && alike.length <= MOST_LISTED) return step;
    const total = words.phrase(sum(alike.map(({ units }) => units)), transfer.token);
    const object = `${total} in all to ${listed(recipients, "recipients")}`;
    return transfer === alike[0] ? { actor, verb: "send", object } : [];
  });
}

function signerSteps(happening: Happening, { words, viewer }: Telling): Clause[] {
  const { transaction, changes } = happening;
  const scene = sceneOf(happening, words);
  const instructions = transaction.instructions.filter((instruction) => !isAside(instruction));
  const steps = instructions.map((instruction) => happening.protocols.decodeInstruction(instruction, scene));
  const unread = instructions.filter((_, index) => !steps[index]);
  const read = steps.filter((step) => step !== undefined);
  if (instructions.length === 0) {
    const wrote = memosOf(transaction).length > 0;
    return [{ actor: scene.payer, verb: wrote ? "write" : "pay", object: wrote ? "a memo" : "a fee and nothing else" }];
  }
  if (unread.length === 0) return foldPayouts(read, words);

  // When another pays the fee, the one whose tokens move is the one who acts.
  const trader = transaction.signers.find((signer) =>
    changes.some(({ owner, token }) => owner === signer && token !== SOL),
  );
  const actor = viewer && transaction.signers.includes(viewer) ? viewer : (trader ?? scene.payer);
  const powers = allSteps(happening, words).filter(
    (step) => step.kind === "handover" && transaction.signers.includes(step.actor),
  );
  // Where nothing moved, as in a failure, the readable instructions are all there is to tell.
  const told = flowsOf(happening, actor).length === 0 ? foldPayouts(read, words) : [];
  const own = positionSteps(happening, actor, unread, words) ?? [balanceStep(happening, actor, unread, words)];
  return [...own, ...told, ...powers];
}

/** One sentence on what a transaction did, tried to do, or would do. Addresses are never shortened. */
export function describeTransaction(happening: Happening, telling: Telling): string {
  const { viewer, words, tense } = telling;
  const isBystander = viewer !== undefined && !happening.transaction.signers.includes(viewer);
  const own = isBystander ? bystanderSteps(happening, viewer, words) : [];
  return wordSteps(own.length > 0 ? own : signerSteps(happening, telling), tense, viewer);
}
