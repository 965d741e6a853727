import { createHash } from "node:crypto";
import { base58 } from "@scure/base";
import { getAccountsAndClock } from "../../chain/accounts.ts";
import { deriveAddress } from "../../chain/derive-address.ts";
import { decodeWhole } from "../../chain/layouts.ts";
import type { Chain } from "../../chain/rpc/connection.ts";
import { TOKEN_2022_PROGRAM } from "../../core/programs.ts";
import { SOL_RECORD } from "./layouts.ts";
import { dataOf, nftHolder, unverified, walletOwner } from "./owners.ts";

/** The Solana Record Service. The class and the `name` prefix are not confirmed from its makers' source. */
export const RECORD_PROGRAM = "srsWjm76StJucL7atFyPSdXFaVLNPFqEt1uFEDPrZsn";
const NAME_CLASS = "Dqc9TrYg1AZLEa6UkZUqCDrr9zsHQveo1szGTE1BTW5";
const RECORD_TAG = 2;
const OWNED_BY_WALLET = 0;
const OWNED_BY_NFT = 1;

/** `label` is the name without its suffix. */
export function solAddress(label: string): string {
  const hash = createHash("sha256").update(`name${label}`).digest();
  return deriveAddress(RECORD_PROGRAM, ["record", base58.decode(NAME_CLASS), hash]);
}

/** The record's owner, or the holder of its NFT. Undefined if the name is not registered. */
export async function resolveSol(chain: Chain, label: string): Promise<string | undefined> {
  const [name, address] = [`${label}.sol`, solAddress(label)];
  const { accounts, clock } = await getAccountsAndClock(chain, [address]);
  const data = dataOf(accounts[0], RECORD_PROGRAM);
  if (!data) return undefined;
  const record = decodeWhole(SOL_RECORD, data);
  if (record?.tag !== RECORD_TAG || record.class !== NAME_CLASS)
    throw unverified(name, "its record is not a name record");
  const { ownerType, owner, expiry } = record;
  if (expiry !== 0n && expiry <= clock.unixSeconds) throw unverified(name, "its registration has expired");
  if (ownerType === OWNED_BY_WALLET) return walletOwner(name, owner);
  if (ownerType !== OWNED_BY_NFT || owner !== deriveAddress(RECORD_PROGRAM, ["mint", base58.decode(address)]))
    throw unverified(name, "its record's owner is neither a wallet nor the name's own NFT");
  return nftHolder(chain, name, owner, TOKEN_2022_PROGRAM);
}
