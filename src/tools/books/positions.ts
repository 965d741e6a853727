import type { Chain } from "../../chain/rpc/connection.ts";
import { formatAmount, SOL_DECIMALS } from "../../core/amounts.ts";
import { PurserError } from "../../core/errors.ts";
import { SOL } from "../../core/known-tokens.ts";
import { CORE_PROGRAM } from "../metaplex/core/layouts.ts";
import { heldTokensOf } from "../token/holdings.ts";
import { getTokens } from "../token/tokens.ts";
import { assetOf } from "./entries.ts";
import type { Scope } from "./history.ts";

export interface PositionRow {
  protocol: string;
  kind: string;
  address: string;
  holdings: { token: string; amount: string }[];
  note?: string;
}

/** An owner's Core NFTs, and what it has now in the protocols whose deposits a statement books. `notes` names any unread. */
export async function getOpenPositions(
  chain: Chain,
  { owner, token: only }: Scope,
): Promise<{ rows: PositionRow[]; notes: string[] }> {
  const notes: string[] = [];
  const held = heldTokensOf(chain, owner);
  const lists = chain.protocols.all.map(async (protocol) => {
    // A Core NFT has no token account, so it is in no balance either.
    const isListed = protocol.positionEvent || protocol.programs.includes(CORE_PROGRAM);
    if (!isListed || !protocol.positions) return [];
    const found = await protocol.positions(chain, owner, held).catch((error: unknown) => {
      if (!(error instanceof PurserError) || error.code === "CANCELLED") throw error;
      notes.push(`Positions in ${protocol.name} could not be read.`);
      return [];
    });
    return found.map((position) => ({ ...position, protocol: protocol.name }));
  });
  const positions = (await Promise.all(lists))
    .flat()
    .filter(({ holdings }) => !only || holdings.some(({ token }) => assetOf(token) === assetOf(only)))
    .sort((a, b) => Number(!!a.notCounted) - Number(!!b.notCounted));
  const mints = positions.flatMap(({ holdings }) => holdings.flatMap(({ token }) => (token === SOL ? [] : token)));
  const tokens = await getTokens(chain, mints);
  const decimalsOf = (token: string): number => (token === SOL ? SOL_DECIMALS : (tokens.get(token)?.decimals ?? 0));
  const rows = positions.map(({ protocol, kind, address, holdings, notCounted, receipt }) => ({
    protocol,
    kind,
    address,
    holdings: holdings.map(({ token, units }) => ({ token, amount: formatAmount(units, decimalsOf(token)) })),
    note: receipt ? `already in the balances, as token ${receipt}` : notCounted && `not counted: ${notCounted}`,
  }));
  return { rows, notes };
}
