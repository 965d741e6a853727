import type { TransactionInstruction } from "@solana/web3.js";
import { z } from "zod";
import { max } from "../../core/amounts.ts";
import { Commitment } from "../../spend/commitment.ts";
import type { Intent, Plan, Step } from "../../spend/plan.ts";
import { proposalAddress, transactionAddress, vaultAddress } from "../../tools/squads/addresses.ts";
import type { Place } from "../../tools/squads/instructions.ts";
import { SQUADS_PROGRAM } from "../../tools/squads/layouts.ts";
import type { PlanContext } from "../context.ts";
import * as fields from "../fields.ts";
import type { Forecast } from "./foresee.ts";

export const EXAMPLE_MULTISIG = "GjwcWFQYzemBtpUoN5fMAP2FZviTtMRWCmrppGuTthJS";

export const multisigField = (): z.ZodType<string> => fields.plainAddress("The multisig's address, not its vault's");
export const indexField = (): z.ZodType<number> => z.int().min(1).describe("The proposal's number");
export const PROPOSAL_OUTPUT = { multisig: z.string(), vault: z.string(), index: z.number() };
type Details = z.infer<z.ZodObject<typeof PROPOSAL_OUTPUT>>;

const TOOLS = ["propose_transfer", "propose_spending_limit", "vote_proposal", "execute_proposal"];
/** The item of a step that was judged on its proposal. Its others are `<token> <units>`, for what has been counted. */
const JUDGED = "judged";

/** A step vouches for later ones only under the limits that judged it. */
const judgedItem = ({ limitsDigest }: PlanContext): string => `${JUDGED} ${limitsDigest}`;

/** Read from the journal, since a vote on the chain may have been signed without being judged. */
async function earlierItems(context: PlanContext, { multisig, index }: Place): Promise<string[]> {
  const earlier = (await Promise.all(TOOLS.map((tool) => context.siblings(0, tool))))
    .flat()
    .filter(({ state, details }) => state === "finished" && details.multisig === multisig)
    .filter(({ details }) => details.index === Number(index));
  const steps = await Promise.all(earlier.map(async ({ items }) => (await items()).map(({ item }) => item)));
  return steps.filter((items) => items.includes(judgedItem(context))).flat();
}

interface Act {
  summary: string;
  instructions: TransactionInstruction[];
  intent?: Intent;
  lookupTables?: Step["lookupTables"];
  /** The proposal runs in this step, so the step's own simulation shows its payments. */
  runs?: boolean;
  /** Accounts that it opens or enlarges, besides the proposal's own two. */
  records?: string[];
}

/** The most rent that a proposal's two accounts take: one holds a packet at most, and one three lists of members. */
export async function proposalRent({ chain }: PlanContext, members: number): Promise<bigint> {
  const [content, votes] = await Promise.all([chain.rent(1500), chain.rent(100 + 96 * members)]);
  return content + votes;
}

/** A step that furthers a proposal, judged on what the proposal would do. Its amounts count at the first such step. */
export async function planProposal(
  context: PlanContext,
  place: Place,
  forecast: Forecast,
  { summary, intent = {}, runs, records = [], ...step }: Act,
): Promise<Plan<Details>> {
  const { multisig, index, member } = place;
  const { effects, display, doubts, concerns, message } = forecast;
  const earlier = await earlierItems(context, place);
  const counted = (token: string): bigint =>
    earlier.reduce(
      (most, item) => (item.startsWith(`${token} `) ? max(most, BigInt(item.slice(token.length))) : most),
      0n,
    );
  const taken = Object.entries(effects?.outflows ?? {}).filter(([, units]) => units > 0n);
  const commitment = new Commitment({
    program: SQUADS_PROGRAM,
    records: [proposalAddress(multisig, index), transactionAddress(multisig, index), ...records],
    outflows: Object.fromEntries(taken.map(([token, units]) => [token, max(0n, units - counted(token))])),
    payments: runs ? [] : effects?.payments,
    payees: effects?.payees.filter((payee) => payee !== member),
    display,
  });
  const items = [judgedItem(context), ...taken.map(([token, units]) => `${token} ${units}`)];
  return {
    summary,
    steps: [{ ...step, intent, commitment, items, payments: runs ? undefined : [] }],
    details: { multisig, vault: message?.vault ?? vaultAddress(multisig), index: Number(index) },
    concerns: earlier.length > 0 ? [] : concerns,
    doubts,
  };
}
