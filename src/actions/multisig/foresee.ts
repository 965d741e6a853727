import { PublicKey } from "@solana/web3.js";
import type { Account } from "../../chain/accounts.ts";
import { type ErrorCode, PurserError } from "../../core/errors.ts";
import { unsignedOf } from "../../spend/compile.ts";
import type { Display } from "../../spend/effects/display.ts";
import type { Effects } from "../../spend/effects/effects.ts";
import { inspect } from "../../spend/inspect/inspect.ts";
import { wordAuthorityChange, wordReasons } from "../../spend/policy/word-reason.ts";
import { asConfigTransaction, asVaultTransaction, type Change } from "../../tools/squads/layouts.ts";
import { readVaultMessage, type VaultMessage } from "../../tools/squads/vault-message.ts";
import { getPhraser, wordChanges } from "../../tools/squads/words.ts";
import type { Context } from "../context.ts";

/** What a proposal would do if it ran now. */
export interface Forecast {
  /** In the infinitive. */
  does: string;
  /** Of a simulation, with the vault in the wallet's place. */
  effects?: Effects;
  display?: Display;
  message?: VaultMessage;
  changes?: Change[];
  /** Why it could not be simulated. */
  failure?: PurserError;
  concerns?: string[];
  doubts: string[];
}

/** Faults of the proposal itself. Any other error is the node's, and stops the call. */
const OWN_FAULTS: ErrorCode[] = [
  "SIMULATION_FAILED",
  "INSUFFICIENT_FUNDS",
  "INVALID_INPUT",
  "NOT_FOUND",
  "UNSUPPORTED",
];

/** Simulates the instructions as the vault's own transaction, under the inspection that a stranger's gets. */
export async function foreseeInstructions(
  context: Context,
  feePayer: string,
  { vault, instructions, lookupTables }: Omit<VaultMessage, "used">,
): Promise<Forecast> {
  const { chain } = context;
  // A node refuses to simulate this at all, which would read as the node's fault.
  if (instructions.some(({ programId }) => `${programId}` === feePayer))
    throw new PurserError("INVALID_INPUT", "It calls a member's wallet as a program.", "Reject it.");
  const signing = instructions.flatMap(({ keys }) =>
    keys.flatMap(({ pubkey, isSigner }) => (isSigner ? `${pubkey}` : [])),
  );
  const signers = [...new Set(signing)].map((address) => ({ publicKey: new PublicKey(address) }));
  const unsigned = { ...unsignedOf({ instructions, lookupTables, signers }, feePayer), ownFee: undefined };
  const { effects, display, risks } = await inspect(chain, unsigned, { wallet: vault }, context);
  const taken = Object.entries(effects.outflows).filter(([, units]) => units > 0n);
  const phrase = await getPhraser(chain, [
    ...taken.map(([token]) => token),
    ...effects.payments.map((one) => one.token),
  ]);
  const total = taken.map(([token, units]) => phrase(units, token)).join(" and ") || "nothing";
  const paid = effects.payments.map(({ owner, token, units }) => `${phrase(units, token)} to ${owner}`).join(" and ");
  const others = [...new Set(signing)].filter((address) => address !== vault);
  const unclear = [
    ...wordReasons(risks, (await chain.cluster()).network),
    ...effects.authorityChanges.map((change) => `${wordAuthorityChange(change)}.`),
    ...others.map((address) => `It also acts with the signature of ${address}.`),
  ];
  return {
    does: `take ${total} from vault ${vault}${paid && `, paying ${paid}`}${unclear.length > 0 ? ", and may do more" : ""}`,
    effects,
    display,
    doubts: unclear.map((text) => `The proposal is no plain payment. With its vault as the wallet: ${text}`),
  };
}

/** A spending limit gives away more than any one day's total, and any other change alters who controls the vault. */
export async function foreseeChanges({ chain }: Context, changes: Change[]): Promise<Forecast> {
  const words = await wordChanges(chain, changes);
  const about = (isLimit: boolean): string[] =>
    words
      .filter((_, at) => changes[at]?.__kind.endsWith("SpendingLimit") === isLimit)
      .map((text) => `The proposal would ${text}.`);
  return { does: words.join("; "), changes, concerns: about(true), doubts: about(false) };
}

/** Decodes and simulates a stored proposal. */
export async function foresee(context: Context, feePayer: string, content: Account | null): Promise<Forecast> {
  const [settings, stored] = [asConfigTransaction(content), asVaultTransaction(content)];
  if (settings) return foreseeChanges(context, settings.changes);
  try {
    if (!stored)
      throw new PurserError("UNSUPPORTED", "It is a batch, or of a kind that is not known.", "Use the Squads app.");
    const message = await readVaultMessage(context.chain, stored);
    return { ...(await foreseeInstructions(context, feePayer, message)), message };
  } catch (failure) {
    if (!(failure instanceof PurserError) || !OWN_FAULTS.includes(failure.code)) throw failure;
    const doubt = `What the proposal would do cannot be shown, so no limit can judge it. ${failure.message}`;
    return { does: "do something that cannot be shown", failure, doubts: [doubt] };
  }
}
