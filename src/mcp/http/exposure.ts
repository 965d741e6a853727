import { withWait } from "../../core/deadline.ts";
import { PurserError } from "../../core/errors.ts";
import { holdsRealMoney, isLoopback, type Network } from "../../core/networks.ts";
import type { Purser } from "../purser.ts";

const IDENTIFY_MS = 10_000;

function refuse(problem: string, otherwise: string): never {
  const remedy = `Set PURSER_HTTP_TOKEN to a long random secret, or ${otherwise}.`;
  throw new PurserError("INVALID_SETTING", `Without a token, ${problem}.`, remedy);
}

/** A named network is enough, because nothing is signed on a cluster that disagrees with it. */
async function networkOf(purser: Purser): Promise<Network> {
  if (purser.settings.network) return purser.settings.network;
  const { connection } = await purser.runtime();
  const cluster = withWait(Math.min(IDENTIFY_MS, purser.settings.waitMs), undefined, (wait) =>
    connection.chain(wait).cluster(),
  );
  return cluster.then(
    ({ network }) => network,
    () => refuse("a key is served only on a test network, and RPC_URL did not say which it is", "set SOLANA_NETWORK"),
  );
}

/** Throws unless a server that authenticates nobody would expose only play money, and only to this machine. */
export async function checkSafeWithoutToken(purser: Purser, host: string): Promise<void> {
  if (!isLoopback(host)) refuse("the server listens only on loopback", "leave out --host");
  if (purser.hasWallet && holdsRealMoney(await networkOf(purser)))
    refuse("any program on this machine could spend this wallet's real money", "unset the key");
}
