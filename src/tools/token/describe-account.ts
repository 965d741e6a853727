import { ExtensionType } from "@solana/spl-token";
import type { Account, Clock } from "../../chain/accounts.ts";
import type { AccountDescription } from "../../chain/decoded-account.ts";
import type { Chain } from "../../chain/rpc/connection.ts";
import { cleanText } from "../../core/untrusted.ts";
import { holdsProgrammableNft } from "../metaplex/programmable.ts";
import { getTokenMetadata } from "../metaplex/token-metadata.ts";
import { extensionSizes } from "./extensions.ts";
import { asTokenAccount, type TokenAccount } from "./token-accounts.ts";
import { getTokenWords, imitationWarning } from "./token-words.ts";
import { asToken, formatTokens, type Token } from "./tokens.ts";

async function describeMint(chain: Chain, token: Token): Promise<AccountDescription> {
  const { address, decimals, mint } = token;
  const [found, { network }] = await Promise.all([getTokenMetadata(chain, [address]), chain.cluster()]);
  const metadata = found.get(address);
  const nft = metadata?.isProgrammable ? "a programmable NFT" : "an NFT";
  const what = token.symbol ?? (decimals === 0 && mint.supply === 1n ? nft : "a token");
  const extensions = [...extensionSizes(mint.tlvData).keys()];
  return {
    kind: "mint",
    summary:
      `The mint of ${what}, with ${mint.mintAuthority ? "a supply that can grow" : "no mint authority"}. Never send funds to it. ${imitationWarning(network, metadata) ?? ""}`.trim(),
    name: metadata && cleanText(metadata.name),
    symbol: metadata && cleanText(metadata.symbol, 16),
    uri: cleanText(metadata?.uri ?? "", 300) || undefined,
    decimals,
    supply: formatTokens(mint.supply, token),
    extensions: extensions.length > 0 ? extensions.map((type) => ExtensionType[type] ?? `Extension${type}`) : undefined,
    authorities:
      metadata?.mutable && metadata.updateAuthority ? { "metadata authority": metadata.updateAuthority } : {},
  };
}

async function describeTokenAccount(chain: Chain, held: TokenAccount): Promise<AccountDescription> {
  const { mint, owner, amount, state } = held;
  const [words, isProgrammable] = await Promise.all([
    getTokenWords(chain, [mint]),
    holdsProgrammableNft(chain, [held]),
  ]);
  const allowance = state.delegate ? ` Its delegate may spend ${words.amount(state.delegatedAmount, mint)}.` : "";
  return {
    kind: "token-account",
    summary: `A token account of wallet ${owner}, holding ${words.phrase(amount, mint)}.${allowance}`,
    token: mint,
    amount: words.amount(amount, mint),
    state: isProgrammable ? "programmable NFT" : state.isFrozen ? "frozen" : undefined,
  };
}

export async function describeAccount(
  account: Account,
  chain: Chain,
  clock: Clock,
): Promise<AccountDescription | undefined> {
  const token = asToken(account, clock, (await chain.cluster()).network);
  if (token) return describeMint(chain, token);
  const held = asTokenAccount(account);
  return held && describeTokenAccount(chain, held);
}
