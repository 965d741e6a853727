import { type Execution, toPlain } from "../../chain/history/decode-transaction.ts";
import type { Chain } from "../../chain/rpc/connection.ts";
import { max } from "../../core/amounts.ts";
import { PurserError } from "../../core/errors.ts";
import { SOL } from "../../core/known-tokens.ts";
import { ASSOCIATED_TOKEN_PROGRAM, SYSTEM_PROGRAM, TOKEN_PROGRAMS } from "../../core/programs.ts";
import { associatedAddress, asTokenAccount } from "../../tools/token/token-accounts.ts";
import { unsignedOf } from "../compile.ts";
import { type Display, showUnits } from "../effects/display.ts";
import type { Examination } from "../effects/examine.ts";
import type { Step, Units } from "../plan.ts";
import { roomAfter, type Standing } from "../policy/budgets.ts";
import type { Policy } from "../policy/load-policy.ts";
import { tally, toQuantity } from "../policy/quantity.ts";
import type { Reason } from "../policy/reasons.ts";
import { type Exposure, findExposures } from "./exposed-accounts.ts";
import { asCheckable, type Floors, floorsOf, staysWithAnother } from "./floors.ts";
import { usesSeededAccount } from "./seeded-calls.ts";

export interface ExposureRules {
  chain: Chain;
  wallet: string;
  policy: Policy;
  standing(): Promise<Standing>;
}

export interface LimitedExposure extends Floors {
  risks: Reason[];
}

/** The outer instructions that a planner writes itself, to open and fund the accounts of a trade. */
const OUR_OWN = [SYSTEM_PROGRAM, ASSOCIATED_TOKEN_PROGRAM, ...TOKEN_PROGRAMS];
/** The chain runs no more in one transaction, inner calls included. */
const MOST_INSTRUCTIONS = 64;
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

/** The check that the wallet has not been handed to a program needs a lamport in it. */
function refuseEmptyWallet(): never {
  throw new PurserError("INSUFFICIENT_FUNDS", "The swap would leave the wallet with no SOL.", "Sell less, or add SOL.");
}

/** The floors are never simulated, so a transaction that has no room for them would fail only once it is sent. */
function assertRoomFor({ instructions }: Floors, step: Step, wallet: string, examined: Examination): void {
  const { message } = unsignedOf({ ...step, instructions: [...step.instructions, ...instructions] }, wallet);
  const inner = (examined.innerInstructions as Execution["innerInstructions"]) ?? [];
  const count = [message, ...inner].flatMap((list) => list.instructions).length;
  if (count <= MOST_INSTRUCTIONS) return;
  throw new PurserError(
    "UNSUPPORTED",
    `With the checks of the wallet's balances, the route runs ${count} instructions, and the chain allows ${MOST_INSTRUCTIONS}.`,
    "Try another amount, or swap by way of SOL or USDC.",
  );
}

/** The room for other payments under each token's floor, in base units. */
function unitsOfRoom({ intent }: Step, display: Display, standing: Standing): Units {
  // The route chooses the tokens that it passes through, so those get none.
  const tokens = Object.keys({ [SOL]: 0n, ...intent.spends, ...intent.receives });
  const spends = Object.entries(intent.spends ?? {}).map(
    ([token, units]) => [token, showUnits(display, token, units)] as const,
  );
  const rooms = [...roomAfter(tally(spends), tokens, standing)].map(([token, room]) => [
    token,
    (room * MANY_UNITS) / max(1n, toQuantity(showUnits(display, token, MANY_UNITS))),
  ]);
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
  const { keys, message } = unsignedOf(step, wallet);
  if (usesSeededAccount(wallet, keys, examined.innerInstructions)) refuse("an address made from it and a seed");

  const declared = [wallet, ...exposes.map(({ address, program }) => associatedAddress(wallet, address, program))];
  const handedOver = step.instructions.filter(({ programId }) => !OUR_OWN.includes(programId.toBase58()));
  const reached = new Set(handedOver.flatMap((instruction) => instruction.keys.map(({ pubkey }) => pubkey.toBase58())));
  // A route that closes or freezes an account only in the simulation would have it unchecked when it lands.
  const closed = toPlain(message).instructions.map((outer) => chain.protocols.decodeInstruction(outer)?.sweep?.from);
  for (const { address, after } of examined.transitions) {
    if (address === wallet && !after?.lamports) refuseEmptyWallet();
    if (address === wallet || !declared.includes(address) || !reached.has(address)) continue;
    if (!asCheckable(after) && !closed.includes(address)) refuse(`${address}, which they leave closed or frozen`);
  }
  const others = examined.transitions.filter(({ address }) => reached.has(address) && !declared.includes(address));
  const [exposures, standing] = await Promise.all([findExposures(chain, wallet, others, keys), rules.standing()]);

  const risks = new Map<string, Reason>();
  for (const { address, before, after } of examined.transitions.filter((one) => declared.includes(one.address))) {
    const [earlier, held] = [asTokenAccount(before), asTokenAccount(after)];
    // Checking such an account would end that other's power, and unchecked the route can take it over.
    if (staysWithAnother("delegate", earlier, held) || staysWithAnother("closeAuthority", earlier, held))
      risks.set(address, { kind: "shared-account-exposed", account: address });
  }
  for (const exposure of exposures) {
    // No route can trade a token without writing to a pool's account of it, so the owner decides.
    if (exposure.kind === "issuer" && exposes.some(({ address }) => address === exposure.mint))
      risks.set(exposure.mint, { kind: "issuer-exposed", token: exposure.mint, power: exposure.power });
    else if (exposure.kind !== "mention") refuse(describe(exposure));
    else if (!policy.trustedPrograms.includes(exposure.program))
      refuse(describe(exposure), " If that program is only an exchange, the owner can add it to trustedPrograms.");
  }
  const room = unitsOfRoom(step, examined.display, standing);
  const floors = floorsOf(step, wallet, examined, { room, fee: policy.maxFee });
  assertRoomFor(floors, step, wallet, examined);
  return { ...floors, risks: [...risks.values()] };
}
