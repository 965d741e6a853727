import type { Chain } from "../../chain/rpc/connection.ts";
import { max } from "../../core/amounts.ts";
import { PurserError } from "../../core/errors.ts";
import { SOL } from "../../core/known-tokens.ts";
import { ASSOCIATED_TOKEN_PROGRAM, SYSTEM_PROGRAM, TOKEN_PROGRAMS } from "../../core/programs.ts";
import { associatedAddress } from "../../tools/token/token-accounts.ts";
import { trialOf } from "../compile.ts";
import { type Display, showUnits } from "../effects/display.ts";
import type { Examination } from "../effects/examine.ts";
import type { Step, Units } from "../plan.ts";
import type { Policy } from "../policy/load-policy.ts";
import { type Quantities, toQuantity } from "../policy/quantity.ts";
import type { Reason } from "../policy/reasons.ts";
import { type Exposure, findExposures } from "./exposed-accounts.ts";
import { type Floors, floorsOf } from "./floors.ts";
import { usesSeededAccount } from "./seeded-calls.ts";

export interface ExposureRules {
  chain: Chain;
  wallet: string;
  policy: Policy;
  spentToday(): Promise<Quantities>;
}

export interface LimitedExposure extends Floors {
  risks: Reason[];
}

/** The outer instructions that a planner writes itself, to open and fund the accounts of a trade. */
const OUR_OWN = [SYSTEM_PROGRAM, ASSOCIATED_TOKEN_PROGRAM, ...TOKEN_PROGRAMS];
const MANY_UNITS = 10n ** 18n;

function describe(exposure: Exposure): string {
  switch (exposure.kind) {
    case "authority":
      return `${exposure.account}, for whose ${exposure.power} the wallet signs`;
    case "issuer":
      return `${exposure.account}, which holds token ${exposure.mint}, for whose ${exposure.power} the wallet signs`;
    case "mention":
      return `${exposure.account}, an account of program ${exposure.program} that names the wallet`;
    case "unopened":
      return `${exposure.account}, the wallet's address for token ${exposure.mint}`;
  }
}

function refuse(exposed: string, alternative = ""): never {
  throw new PurserError(
    "UNEXPECTED_EFFECTS",
    `The transaction would give programs that cannot be decoded the wallet's power over ${exposed}.`,
    `Do not work around this; a later route may differ.${alternative}`,
  );
}

/** What each token's limit leaves after this step, in base units: the day's if there is one, else the operation's. */
function roomAfter({ intent }: Step, display: Display, policy: Policy, today: Quantities): Units {
  // The route chooses the tokens that it passes through, so those get none.
  const tokens = [SOL, ...Object.keys({ ...intent.spends, ...intent.receives })];
  const rooms = tokens.map((token) => {
    const { perDay, perOperation = "0" } = policy.limits.get(token) ?? {};
    const left = perDay ? toQuantity(perDay) - (today.get(token) ?? 0n) : toQuantity(perOperation);
    const units = (left * MANY_UNITS) / max(1n, toQuantity(showUnits(display, token, MANY_UNITS)));
    return [token, max(0n, units - (intent.spends?.[token] ?? 0n))];
  });
  return Object.fromEntries(rooms);
}

/**
 * A simulation does not bind what lands, so a step that gives the wallet's signature to programs that cannot be
 * decoded is judged by what it exposes. It may write to nothing that the wallet has power over, apart from the
 * wallet itself and the token accounts that it declares, and those get floors that the chain enforces.
 */
export async function limitExposure(step: Step, examined: Examination, rules: ExposureRules): Promise<LimitedExposure> {
  const { chain, wallet, policy } = rules;
  const { exposes } = step;
  if (!exposes) return { instructions: [], computeUnits: 0n, risks: [] };
  const { keys } = trialOf(step, wallet);
  if (usesSeededAccount(wallet, keys, examined.innerInstructions)) refuse("an address made from it and a seed");

  const declared = [wallet, ...exposes.map(({ address, program }) => associatedAddress(wallet, address, program))];
  const handedOver = step.instructions.filter(({ programId }) => !OUR_OWN.includes(programId.toBase58()));
  const reached = new Set(handedOver.flatMap((instruction) => instruction.keys.map(({ pubkey }) => pubkey.toBase58())));
  const others = examined.transitions.filter(({ address }) => reached.has(address) && !declared.includes(address));
  const [exposures, today] = await Promise.all([findExposures(chain, wallet, others, keys), rules.spentToday()]);

  const risks = new Map<string, Reason>();
  for (const exposure of exposures) {
    // No route can trade a token without writing to a pool's account of it, so the owner decides.
    if (exposure.kind === "issuer" && exposes.some(({ address }) => address === exposure.mint))
      risks.set(exposure.mint, { kind: "issuer-exposed", token: exposure.mint, power: exposure.power });
    else if (exposure.kind !== "mention") refuse(describe(exposure));
    else if (!policy.trustedPrograms.includes(exposure.program))
      refuse(describe(exposure), " If that program is only an exchange, the owner can add it to trustedPrograms.");
  }
  const room = roomAfter(step, examined.display, policy, today);
  const floors = floorsOf(step, wallet, examined.transitions, { room, fee: policy.maxFee });
  return { ...floors, risks: [...risks.values()] };
}
