import type { Account } from "../../chain/accounts.ts";
import type { Chain } from "../../chain/rpc/connection.ts";
import type { Wait } from "../../core/deadline.ts";
import { SOL } from "../../core/known-tokens.ts";
import { asMint, asTokenAccount } from "../../tools/token/token-accounts.ts";
import { getTokens, plainToken } from "../../tools/token/tokens.ts";
import { withContext } from "./account-context.ts";
import type { Display } from "./display.ts";
import { type Effects, effectsOf, type Setting } from "./effects.ts";
import { type Simulation, simulate, type UnsignedTransaction } from "./simulate.ts";

export interface Examination extends Simulation {
  effects: Effects;
  display: Display;
  tokens: Setting["tokens"];
}

/** Simulates a transaction and works out what it does to the wallet. */
export async function examine(
  chain: Chain,
  unsigned: UnsignedTransaction,
  who: Pick<Setting, "wallet" | "alsoControls" | "topUps" | "pools" | "records">,
  wait: Wait,
): Promise<Examination> {
  const [simulated, emptyRent] = await Promise.all([simulate(chain, unsigned, wait), chain.rent(0)]);
  const rentPerByte = emptyRent / 128n;
  const simulation = await withContext(chain, simulated, rentPerByte);
  const { transitions } = simulation;
  const newMints = transitions.flatMap(({ before, after }) => (!asMint(before) && asMint(after)) || []);
  const display: Display = {};
  const show = (address: string, { decimals, scale }: { decimals: number; scale: bigint }): void => {
    display[address] = { decimals, scale: String(scale) };
  };
  for (const mint of newMints) show(mint.address.toBase58(), plainToken(mint.decimals));

  // A claim can change hands with no token account in the transaction.
  const claimedIn = (account: Account | null): string[] =>
    (chain.protocols.assetsOf(account) ?? []).flatMap(({ token, claim }) => (claim && token !== SOL ? token : []));
  const mints = transitions
    .flatMap(({ before, after }) => [before, after])
    .flatMap((account) => asTokenAccount(account)?.mint ?? claimedIn(account));
  const tokens = await getTokens(
    chain,
    mints.filter((mint) => !display[mint]),
  );
  for (const token of tokens.values()) show(token.address, token);

  const setting = {
    ...who,
    protocols: chain.protocols,
    feePayer: unsigned.keys[0] ?? who.wallet,
    tokens,
    rentPerByte,
  };
  return { ...simulation, display, tokens, effects: effectsOf(transitions, setting) };
}
