import type { Chain } from "../../chain/rpc/connection.ts";
import { isName } from "../../core/address.ts";
import { PurserError } from "../../core/errors.ts";
import { cleanText, quoteStranger } from "../../core/untrusted.ts";
import { unverified } from "./owners.ts";
import { resolveSns } from "./sns.ts";
import { resolveSol } from "./sol.ts";

async function notRegistered(chain: Chain, name: string, hint = ""): Promise<PurserError> {
  const { network } = await chain.cluster();
  const remedy =
    network === "mainnet"
      ? "Check the spelling"
      : "Names live on mainnet: give a reading tool network: mainnet, or set SOLANA_NETWORK=mainnet";
  const problem = `${quoteStranger(name)} is not registered on ${network}.${hint}`;
  return new PurserError("NOT_FOUND", problem, `${remedy}, or give the address itself.`);
}

/** `.sol` left the registry that is now `.sns`, and whoever gave the name may mean either. */
async function resolveBoth(chain: Chain, name: string, label: string): Promise<string> {
  const [current, former] = await Promise.all([resolveSol(chain, label), resolveSns(chain, label)]);
  const formerName = quoteStranger(`${label}.sns`);
  if (!current) throw await notRegistered(chain, name, former && ` ${formerName} is, but that is a separate registry.`);
  if (former && former !== current)
    throw unverified(name, `it names ${current}, while ${formerName}, its former registry, names ${former}`);
  return current;
}

/** The address that an address argument stands for. A name is looked up afresh each time: names change hands. */
export async function resolveAddress(chain: Chain, addressOrName: string): Promise<string> {
  if (!isName(addressOrName)) return addressOrName;
  const [name, label] = [addressOrName, addressOrName.slice(0, addressOrName.lastIndexOf("."))];
  if (cleanText(name, name.length) !== name) {
    const problem = "This name has invisible characters, so it may be posing as another.";
    throw new PurserError("INVALID_INPUT", problem, "Type it afresh, or give the address itself.");
  }
  const address = await (name.endsWith(".sol") ? resolveBoth(chain, name, label) : resolveSns(chain, label));
  if (!address) throw await notRegistered(chain, name);
  return address;
}
