import { getAccount, rpcAddress } from "../../chain/accounts.ts";
import type { Chain } from "../../chain/rpc/connection.ts";
import { asTokenAccount, getAllTokenAccounts, getTokenAccounts, type TokenAccount } from "../token/token-accounts.ts";
import { getTokens } from "../token/tokens.ts";
import { isNftMint, type Nft, nftOf } from "./nft.ts";
import { getTokenMetadata } from "./token-metadata.ts";

/** The NFTs in an owner's token accounts, in two round trips. */
export async function getHeldNfts(chain: Chain, owner: string): Promise<Nft[]> {
  const mints = (await getAllTokenAccounts(chain, owner)).flatMap(({ amount, mint }) => (amount === 1n ? mint : []));
  const [metadata, tokens] = await Promise.all([getTokenMetadata(chain, mints), getTokens(chain, mints)]);
  return [...tokens.values()]
    .filter(({ mint }) => isNftMint(mint))
    .map(({ address }) => nftOf(address, metadata.get(address)));
}

/** Many nodes refuse to name a mint's holders, so the likely holders' accounts are tried first. */
export async function findHolder(chain: Chain, mint: string, likely: string[]): Promise<TokenAccount | undefined> {
  const accounts = await Promise.all(likely.map((owner) => getTokenAccounts(chain, owner, { mint })));
  const held = accounts.flat().find(({ amount }) => amount === 1n);
  if (held) return held;
  const largest = await chain.rpc
    .getTokenLargestAccounts(rpcAddress(mint))
    .send()
    .catch(() => undefined);
  const address = largest?.value.find(({ amount }) => amount === "1")?.address;
  return address && asTokenAccount(await getAccount(chain, address));
}
