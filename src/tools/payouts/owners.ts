import pLimit from "p-limit";
import { ACCOUNTS_PER_REQUEST, getAccounts } from "../../chain/accounts.ts";
import type { Chain } from "../../chain/rpc/connection.ts";
import { isName } from "../../core/address.ts";
import { chunk } from "../../core/chunk.ts";
import { SOL } from "../../core/known-tokens.ts";
import { resolveAddress } from "../names/resolve-address.ts";
import { asTokenAccount } from "../token/token-accounts.ts";
import { isFaultOfRow } from "./bad-rows.ts";
import { PAGES_AT_ONCE } from "./payments.ts";
import type { Payout } from "./payout-list.ts";

/** The wallet behind each recipient that is a name or a token account. A name that is at fault has none. */
export async function ownersOf(chain: Chain, rows: Payout[], token: string): Promise<Map<string, string>> {
  const [written, limit] = [[...new Set(rows.map(({ to }) => to))], pLimit(PAGES_AT_ONCE)];
  const owners = new Map<string, string>();
  const addressOf = (to: string): string => owners.get(to) ?? to;

  async function readName(name: string): Promise<void> {
    try {
      owners.set(name, await resolveAddress(chain, name));
    } catch (error) {
      if (!isFaultOfRow(error)) throw error;
    }
  }

  async function readAccounts(page: string[]): Promise<void> {
    const accounts = await getAccounts(chain, page.map(addressOf));
    for (const [index, to] of page.entries()) {
      const held = asTokenAccount(accounts[index] ?? null);
      if (held?.mint === token) owners.set(to, held.owner);
    }
  }

  try {
    await limit.map(written.filter(isName), readName);
    const addressed = token === SOL ? [] : written.filter((to) => !isName(addressOf(to)));
    await limit.map(chunk(addressed, ACCOUNTS_PER_REQUEST), readAccounts);
    return owners;
  } finally {
    limit.clearQueue();
  }
}
