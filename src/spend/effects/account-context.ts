import { type Account, getAccounts } from "../../chain/accounts.ts";
import type { Chain } from "../../chain/rpc/connection.ts";
import type { Simulation } from "./simulate.ts";

/** Gives each account what its decoder cannot read: the rent, and its governor as that stood on the same side. */
export async function withContext(chain: Chain, simulation: Simulation, rentPerByte: bigint): Promise<Simulation> {
  const { transitions } = simulation;
  const governorOf = (account: Account | null): string | undefined => chain.protocols.decodeAccount(account)?.governor;
  const named = new Set(
    transitions.flatMap(({ before, after }) => [before, after].flatMap((one) => governorOf(one) ?? [])),
  );
  const unwritten = [...named].filter((governor) => !transitions.some(({ address }) => address === governor));
  const read = (await getAccounts(chain, unwritten)).flatMap((one) =>
    one ? { address: one.address, before: one, after: one } : [],
  );
  const known = new Map([...read, ...transitions].map((transition) => [transition.address, transition]));
  const governed = (account: Account | null, side: "before" | "after"): Account | null => {
    const governor = governorOf(account);
    return account && { ...account, rentPerByte, governor: governor ? known.get(governor)?.[side] : undefined };
  };
  return {
    ...simulation,
    transitions: transitions.map(({ address, before, after }) => ({
      address,
      before: governed(before, "before"),
      after: governed(after, "after"),
    })),
  };
}
