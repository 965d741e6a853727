import type { DecodedInstruction, Holding } from "../../chain/decoded-instruction.ts";
import { type Execution, type PlainTransaction, toPlain } from "../../chain/history/decode-transaction.ts";
import { isAside } from "../../chain/history/programs.ts";
import { BASE_UNIT_WORDS, type TokenWords } from "../../chain/history/token-words.ts";
import type { Protocols } from "../../chain/protocols.ts";
import type { Chain } from "../../chain/rpc/connection.ts";
import type { Wait } from "../../core/deadline.ts";
import { asTokenAccount } from "../../tools/token/token-accounts.ts";
import { type Examination, examine } from "../effects/examine.ts";
import type { UnsignedTransaction } from "../effects/simulate.ts";
import type { Step } from "../plan.ts";
import type { Reason } from "../policy/reasons.ts";
import { bearerRisks } from "./bearer-risks.ts";
import { type Reading, risksOf } from "./risks.ts";

export interface Inspecting {
  wallet: string;
  /** The step that it was compiled from. A transaction built elsewhere has none, and so declares nothing. */
  step?: Step;
  /** Reads how to name these tokens. Without it, a reason gives base units. */
  getWords?(mints: string[], decimals: Map<string, number>): Promise<TokenWords>;
}

export interface Inspection extends Examination {
  transaction: PlainTransaction;
  /** Whose each token account is. */
  holdings: Map<string, Holding>;
  words: TokenWords;
  /** Whether a protocol decodes every outer instruction, so that what lands can be foreseen. */
  isUnderstood: boolean;
  /** What the simulation cannot vouch for. */
  risks: Reason[];
}

/** The accounts that only an exchange is given. What a trade puts there is its price, and pays nobody. */
function poolsOf(readings: Reading[], { intent }: Step, protocols: Protocols): Set<string> | undefined {
  const buys = Object.values(intent.receives ?? {}).some((units) => units > 0n);
  if (intent.recipients !== "market" || !buys) return undefined;
  const isVenue = ({ instruction, decoded }: Reading): boolean => !decoded || protocols.isExchange(instruction.program);
  const accountsOf = (some: Reading[]): string[] => some.flatMap(({ instruction }) => instruction.accounts);
  const plain = new Set(accountsOf(readings.filter((reading) => !isVenue(reading))));
  return new Set(accountsOf(readings.filter(isVenue)).filter((account) => !plain.has(account)));
}

/** Later entries win, so an account that changes hands counts as its first owner's. */
function holdingsOf(decoded: DecodedInstruction[], { transitions }: Examination): Map<string, Holding> {
  const opened = decoded.flatMap(({ opens }) => (opens ? { ...opens, address: opens.account } : []));
  const held = transitions.flatMap(({ before, after }) => [after, before].flatMap((one) => asTokenAccount(one) ?? []));
  return new Map([...opened, ...held].map(({ address, owner, mint }) => [address, { owner, mint }]));
}

/** The one inspection that every transaction passes, ours or another's: decode, simulate, account, and list the risks. */
export async function inspect(
  chain: Chain,
  unsigned: UnsignedTransaction,
  { wallet, step, getWords }: Inspecting,
  wait: Wait,
): Promise<Inspection> {
  const { protocols } = chain;
  const payer = unsigned.keys[0] ?? wallet;
  const readings = toPlain(unsigned.message)
    .instructions.filter((instruction) => !isAside(instruction))
    .map((instruction): Reading => ({ instruction, decoded: protocols.decodeInstruction(instruction, { payer }) }));
  const decoded = readings.flatMap((reading) => reading.decoded ?? []);
  const isUnderstood = decoded.length === readings.length;
  const known = {
    wallet,
    alsoControls: new Set(decoded.flatMap(({ actor, spendsFrom }) => (actor === wallet && spendsFrom) || [])),
    topUps: step ? [] : decoded.flatMap(({ topsUp }) => topsUp ?? []),
    pools: step && poolsOf(readings, step, protocols),
    records: step?.commitment?.terms.records,
  };
  const examination = await examine(chain, isUnderstood ? unsigned : { ...unsigned, ownFee: undefined }, known, wait);

  // What a decoded instruction calls in turn is its protocol's business.
  const innerInstructions = examination.innerInstructions as Execution["innerInstructions"];
  const transaction = toPlain(unsigned.message, step && isUnderstood ? {} : { innerInstructions });
  const inner = transaction.inner.flatMap((instruction) => protocols.decodeInstruction(instruction) ?? []);
  const holdings = holdingsOf([...decoded, ...inner], examination);
  const decimals = new Map(Object.entries(examination.display).map(([mint, shown]) => [mint, shown.decimals]));
  const words =
    (await getWords?.(
      [...holdings.values()].map(({ mint }) => mint),
      decimals,
    )) ?? BASE_UNIT_WORDS;
  const scene = { payer, holdings, words, protocols };
  const examined = { ...examination, wallet, step, scene, isUnderstood };
  const risks = [...risksOf(readings, transaction.inner, examined), ...(await bearerRisks(chain, examined))];
  return { ...examination, transaction, holdings, words, isUnderstood, risks };
}
