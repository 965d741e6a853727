import { ExtensionType } from "@solana/spl-token";
import { AddressLookupTableAccount } from "@solana/web3.js";
import { formatSol } from "../core/amounts.ts";
import { LOOKUP_TABLE_PROGRAM, SYSTEM_PROGRAM, UPGRADEABLE_LOADER, VOTE_PROGRAM } from "../core/programs.ts";
import { cleanText } from "../core/untrusted.ts";
import { asMetaplexMetadata, getTokenMetadata } from "../tools/metaplex/token-metadata.ts";
import { asStakeAccount, isLockedUp, type StakeAccount, stakeStateAt } from "../tools/stake/stake-accounts.ts";
import { extensionSizes } from "../tools/token/extensions.ts";
import { asTokenAccount, type TokenAccount } from "../tools/token/token-accounts.ts";
import { asToken, formatTokens, type Token } from "../tools/token/tokens.ts";
import { type Account, type Clock, getAccountsAndClock, rpcAddress } from "./accounts.ts";
import { type Authorities, authoritiesOf } from "./authorities.ts";
import { addressAt, isOnCurve } from "./derive-address.ts";
import { programName } from "./history/programs.ts";
import { getTokenWords, imitationWarning } from "./history/token-words.ts";
import type { Chain } from "./rpc/connection.ts";

export const ADDRESS_KINDS = [
  "wallet",
  "unused",
  "program-derived",
  "program",
  "mint",
  "token-account",
  "stake-account",
  "vote-account",
  "nonce-account",
  "lookup-table",
  "token-metadata",
  "data-account",
] as const;

/** A program's tag, the slot it was deployed in, and its optional upgrade authority. */
const PROGRAM_DATA_HEADER = 45;
const LOOKUP_TABLE_HEADER = 56;

interface Finding {
  kind: (typeof ADDRESS_KINDS)[number];
  summary: string;
  authorities?: Authorities;
  token?: string;
  amount?: string;
  name?: string;
  symbol?: string;
  decimals?: number;
  supply?: string;
  extensions?: string[];
  state?: string;
  validator?: string;
}

export interface Inspection extends Finding {
  solBalance: string;
  ownerProgram?: string;
  dataBytes?: number;
}

const named = (program: string): string =>
  programName(program) ? `the ${programName(program)} program` : `program ${program}`;

function withoutData(address: string, exists: boolean): Finding {
  if (!isOnCurve(address)) {
    const summary =
      "A program-derived address: it has no key, and only its program can move what it holds. Multisig vaults and closed token accounts look like this.";
    return { kind: "program-derived", summary };
  }
  if (exists) return { kind: "wallet", summary: "An ordinary wallet, controlled by a private key." };
  return {
    kind: "unused",
    summary: "No account is here: a new or emptied wallet, or a mistyped address. It may still own tokens.",
  };
}

async function inspectProgram(chain: Chain, { address, owner, data }: Account): Promise<Finding> {
  const what = programName(address) ? `The ${programName(address)} program` : "A program";
  const summary = (fate: string): string => `${what}${fate}. Never send funds to it.`;
  if (owner !== UPGRADEABLE_LOADER || data.length < 36) return { kind: "program", summary: summary("") };
  const options = { encoding: "base64", dataSlice: { offset: 0, length: PROGRAM_DATA_HEADER } } as const;
  const { value } = await chain.rpc.getAccountInfo(rpcAddress(addressAt(data, 4)), options).send();
  if (!value) return { kind: "program", summary: summary(", now closed") };
  const header = Buffer.from(value.data[0], "base64");
  if (!header[12]) return { kind: "program", summary: summary(", with no upgrade authority") };
  const authorities = { "upgrade authority": addressAt(header, 13) };
  return { kind: "program", summary: summary(", whose upgrade authority can replace its code"), authorities };
}

async function inspectMint(chain: Chain, token: Token): Promise<Finding> {
  const { address, decimals, mint } = token;
  const [found, { network }] = await Promise.all([getTokenMetadata(chain, [address]), chain.cluster()]);
  const metadata = found.get(address);
  const what = token.symbol ?? (decimals === 0 && mint.supply === 1n ? "an NFT" : "a token");
  const extensions = [...extensionSizes(mint.tlvData).keys()];
  return {
    kind: "mint",
    summary:
      `The mint of ${what}, with ${mint.mintAuthority ? "a supply that can grow" : "no mint authority"}. Never send funds to it. ${imitationWarning(network, metadata) ?? ""}`.trim(),
    name: metadata && cleanText(metadata.name),
    symbol: metadata && cleanText(metadata.symbol, 16),
    decimals,
    supply: formatTokens(mint.supply, token),
    extensions: extensions.length > 0 ? extensions.map((type) => ExtensionType[type] ?? `Extension${type}`) : undefined,
    authorities:
      metadata?.mutable && metadata.updateAuthority ? { "metadata authority": metadata.updateAuthority } : {},
  };
}

async function inspectTokenAccount(chain: Chain, { mint, owner, amount, state }: TokenAccount): Promise<Finding> {
  const words = await getTokenWords(chain, [mint]);
  const allowance = state.delegate ? ` Its delegate may spend ${words.amount(state.delegatedAmount, mint)}.` : "";
  return {
    kind: "token-account",
    summary: `A token account of wallet ${owner}, holding ${words.phrase(amount, mint)}.${allowance}`,
    token: mint,
    amount: words.amount(amount, mint),
    state: state.isFrozen ? "frozen" : undefined,
  };
}

function inspectStake(stake: StakeAccount, clock: Clock): Finding {
  const state = stakeStateAt(stake, clock.epoch);
  const delegation = state === "inactive" ? undefined : stake.delegation;
  const staked = delegation ? `${formatSol(delegation.lamports)} SOL ${state}` : "nothing staked";
  const lockup = isLockedUp(stake, clock) ? " A lockup stops withdrawals that its custodian has not signed." : "";
  return {
    kind: "stake-account",
    summary: `A stake account with ${staked}.${lockup}`,
    state,
    validator: delegation?.voter,
  };
}

function inspectData(account: Account): Finding {
  const { owner, data } = account;
  const metadata = asMetaplexMetadata(account);
  if (metadata) return { kind: "token-metadata", summary: "The Metaplex metadata of a token.", token: metadata.mint };
  if (authoritiesOf(account)["nonce authority"])
    return { kind: "nonce-account", summary: "A durable nonce: a transaction signed with it does not expire." };
  if (owner === VOTE_PROGRAM && data.length >= 36)
    return {
      kind: "vote-account",
      summary: `The vote account of validator ${addressAt(data, 4)}. Stake is delegated to it.`,
    };
  if (owner === LOOKUP_TABLE_PROGRAM && data.length >= LOOKUP_TABLE_HEADER && data[0] === 1) {
    const { addresses } = AddressLookupTableAccount.deserialize(data);
    return { kind: "lookup-table", summary: `A lookup table of ${addresses.length} addresses.` };
  }
  return {
    kind: "data-account",
    summary: `An account of ${named(owner)}, which alone can change it or move its funds.`,
  };
}

async function classify(chain: Chain, account: Account, clock: Clock): Promise<Finding> {
  if (account.executable) return inspectProgram(chain, account);
  if (account.owner === SYSTEM_PROGRAM && account.data.length === 0) return withoutData(account.address, true);
  const token = asToken(account, clock, (await chain.cluster()).network);
  if (token) return inspectMint(chain, token);
  const held = asTokenAccount(account);
  if (held) return inspectTokenAccount(chain, held);
  const stake = asStakeAccount(account);
  return stake ? inspectStake(stake, clock) : inspectData(account);
}

export async function inspectAddress(chain: Chain, address: string): Promise<Inspection> {
  const {
    accounts: [account],
    clock,
  } = await getAccountsAndClock(chain, [address]);
  if (!account) return { ...withoutData(address, false), solBalance: "0" };
  const finding = await classify(chain, account, clock);
  const authorities = { ...authoritiesOf(account), ...finding.authorities };
  return {
    ...finding,
    authorities: Object.keys(authorities).length > 0 ? authorities : undefined,
    solBalance: formatSol(account.lamports),
    ownerProgram: account.owner,
    dataBytes: account.data.length,
  };
}
