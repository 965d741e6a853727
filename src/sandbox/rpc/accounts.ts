import { base58, base64 } from "@scure/base";
import { z } from "zod";
import { U64_MAX } from "../../core/amounts.ts";
import { TOKEN_PROGRAMS } from "../../core/programs.ts";
import type { Account } from "../account.ts";
import type { Bank } from "../bank.ts";
import { INVALID_PARAMS, RpcFailure } from "../failure.ts";
import { parseAccountData } from "../parsed/accounts.ts";
import { type Mint, readHolding, readMint, uiTokenAmount } from "../tokens.ts";
import { address, config, count, type Method, method, withContext } from "./method.ts";

const LARGEST_ACCOUNTS = 20;

const view = {
  encoding: z.enum(["base64", "jsonParsed"], "the sandbox gives accounts in base64 or jsonParsed").nullish(),
  dataSlice: z.object({ offset: count, length: count }).nullish(),
};
const filter = z.object({
  dataSize: count.optional(),
  memcmp: z.object({ offset: count, bytes: z.string().max(175), encoding: z.string().nullish() }).optional(),
});

type View = z.output<z.ZodObject<typeof view>>;

export function encodeAccount(
  bank: Bank,
  account: Account | null,
  { encoding, dataSlice: slice }: View,
): object | null {
  if (!account) return null;
  const { lamports, owner, executable, data } = account;
  const shown = slice ? data.subarray(slice.offset, slice.offset + slice.length) : data;
  const parsed = encoding === "jsonParsed" && parseAccountData(account, (key) => bank.account(key));
  const encoded = parsed || [shown.toString("base64"), "base64"];
  return { lamports, owner, executable, data: encoded, rentEpoch: U64_MAX, space: data.length };
}

function encodeKeyed(bank: Bank, accounts: [string, Account][], options: View): object[] {
  return accounts.map(([pubkey, account]) => ({ pubkey, account: encodeAccount(bank, account, options) }));
}

export function decodeBytes(text: string, encoding: string | null | undefined): Buffer {
  try {
    return Buffer.from((encoding === "base64" ? base64 : base58).decode(text));
  } catch {
    throw new RpcFailure(INVALID_PARAMS, `invalid ${encoding === "base64" ? "base64" : "base58"} encoding`);
  }
}

function matcher({ dataSize, memcmp }: z.output<typeof filter>): (data: Buffer) => boolean {
  if (dataSize !== undefined) return (data) => data.length === dataSize;
  if (!memcmp) throw new RpcFailure(INVALID_PARAMS, "Invalid param: a filter is dataSize or memcmp");
  const bytes = decodeBytes(memcmp.bytes, memcmp.encoding);
  return (data) => data.subarray(memcmp.offset, memcmp.offset + bytes.length).equals(bytes);
}

function mintAt(bank: Bank, mintAddress: string): Mint {
  const account = bank.account(mintAddress);
  const mint = readMint(account);
  if (mint) return mint;
  throw new RpcFailure(INVALID_PARAMS, `Invalid param: ${account ? "not a Token mint" : "could not find mint"}`);
}

function tokenAccountsOf(bank: Bank, owner: string, by: { mint: string } | { programId: string }): [string, Account][] {
  if ("mint" in by) mintAt(bank, by.mint);
  const program = "mint" in by ? String(bank.account(by.mint)?.owner) : by.programId;
  if (!TOKEN_PROGRAMS.includes(program))
    throw new RpcFailure(INVALID_PARAMS, "Invalid param: unrecognized Token program id");
  bank.requireHoldingsCopied({ owner, program });
  return bank.store
    .accountsBy("token_owner", owner)
    .filter(([, account]) => ("mint" in by ? readHolding(account)?.mint === by.mint : account.owner === program));
}

function largestAccounts(bank: Bank, mint: string): object[] {
  const { decimals } = mintAt(bank, mint);
  return bank.store
    .accountsBy("token_mint", mint)
    .map(([holder, account]) => ({ holder, amount: readHolding(account)?.amount ?? 0n }))
    .sort((a, b) => Number(b.amount - a.amount))
    .slice(0, LARGEST_ACCOUNTS)
    .map(({ holder, amount }) => ({ address: holder, ...uiTokenAmount(amount, decimals) }));
}

function tokenAccountBalance(bank: Bank, holder: string): object {
  const account = bank.account(holder);
  const holding = readHolding(account);
  if (holding) return uiTokenAmount(holding.amount, mintAt(bank, holding.mint).decimals);
  throw new RpcFailure(INVALID_PARAMS, `Invalid param: ${account ? "not a Token account" : "could not find account"}`);
}

export const accountMethods = (): Record<string, Method> => ({
  getBalance: method([address], (bank, key) => withContext(bank, bank.account(key)?.lamports ?? 0n)),
  getAccountInfo: method([address, config(view)], (bank, key, options) =>
    withContext(bank, encodeAccount(bank, bank.account(key), options)),
  ),
  getMultipleAccounts: method([z.array(address).max(100), config(view)], (bank, keys, options) => {
    const accounts = bank.accounts(keys).map((account) => encodeAccount(bank, account, options));
    return withContext(bank, accounts);
  }),
  getProgramAccounts: method(
    [address, config({ ...view, filters: z.array(filter).max(4).nullish(), withContext: z.boolean().nullish() })],
    (bank, program, options) => {
      const tests = (options.filters ?? []).map(matcher);
      const found = bank.store.accountsBy("owner", program).filter(([, { data }]) => tests.every((test) => test(data)));
      const accounts = encodeKeyed(bank, found, options);
      return options.withContext ? withContext(bank, accounts) : accounts;
    },
  ),
  getTokenAccountsByOwner: method(
    [address, z.union([z.object({ mint: address }), z.object({ programId: address })]), config(view)],
    (bank, owner, by, options) => withContext(bank, encodeKeyed(bank, tokenAccountsOf(bank, owner, by), options)),
  ),
  getTokenLargestAccounts: method([address], (bank, mint) => withContext(bank, largestAccounts(bank, mint))),
  getTokenAccountBalance: method([address], (bank, holder) => withContext(bank, tokenAccountBalance(bank, holder))),
  getTokenSupply: method([address], (bank, mint) => {
    const { supply, decimals } = mintAt(bank, mint);
    return withContext(bank, uiTokenAmount(supply, decimals));
  }),
});
