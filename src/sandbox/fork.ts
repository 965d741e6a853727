import { z } from "zod";
import type { Chain } from "../chain/rpc/connection.ts";
import { U64_MAX } from "../core/amounts.ts";
import { PurserError } from "../core/errors.ts";
import { SYSTEM_PROGRAM } from "../core/programs.ts";
import { type Account, codeAddressOf } from "./account.ts";
import type { NotCopied } from "./failure.ts";
import { address, count } from "./rpc/method.ts";
import { holdingsKey, type Store } from "./store.ts";
import { SYSVAR_OWNER } from "./sysvars.ts";
import { readHolding } from "./tokens.ts";

/** Mainnet, as far as the fork may touch it: these two reads. */
type Read = (method: "getMultipleAccounts" | "getTokenAccountsByOwner", params: unknown[]) => Promise<unknown>;
export type Source = () => Promise<Pick<Chain, "request">>;

const ACCOUNTS_AT_ONCE = 100;
const NATIVE_LOADER = "NativeLoader1111111111111111111111111111111";
const OPTIONS = { encoding: "base64", commitment: "confirmed" };

const context = z.object({ slot: count.pipe(z.number().max(2 ** 40)) });
const account = z.object({
  lamports: z.bigint().min(0n).max(U64_MAX),
  owner: address,
  executable: z.boolean(),
  data: z.tuple([z.string(), z.literal("base64")]).transform(([text]) => Buffer.from(text, "base64")),
});

function parseReply<Value>(value: z.ZodType<Value>, reply: unknown): { context: { slot: number }; value: Value } {
  const { data } = z.object({ context, value }).safeParse(reply);
  if (data) return data;
  throw new PurserError(
    "UPSTREAM_UNAVAILABLE",
    "The node's reply is not a list of accounts.",
    "Check MAINNET_RPC_URL.",
  );
}

/**
 * The runtime has its own sysvars and native programs. A System account with data is a durable nonce: with mainnet's
 * here, a transaction signed for play money would be valid there too.
 */
function mayCopy({ owner, data }: Account): boolean {
  return owner !== SYSVAR_OWNER && owner !== NATIVE_LOADER && !(owner === SYSTEM_PROGRAM && data.length > 0);
}

/** What mainnet holds at the addresses, with each program's code and each token account's mint. */
async function fetchCopies(
  store: Store,
  { addresses, holder }: NotCopied,
  read: Read,
): Promise<[Map<string, Account | null>, slot: number]> {
  const copies = new Map<string, Account | null>();
  let slot = 0;
  if (holder) {
    const reply = await read("getTokenAccountsByOwner", [holder.owner, { programId: holder.program }, OPTIONS]);
    const listed = parseReply(z.array(z.object({ pubkey: address, account })), reply);
    for (const entry of listed.value) copies.set(entry.pubkey, entry.account);
    slot = listed.context.slot;
  }
  for (;;) {
    const needed = [...copies.values()].flatMap(
      (copy) => (copy && (codeAddressOf(copy) ?? readHolding(copy)?.mint)) ?? [],
    );
    const wanted = [...new Set([...addresses, ...needed])].filter((key) => !copies.has(key) && !store.isSettled(key));
    if (wanted.length === 0) return [copies, slot];
    const page = wanted.slice(0, ACCOUNTS_AT_ONCE);
    const found = parseReply(
      z.array(account.nullable()).length(page.length),
      await read("getMultipleAccounts", [page, OPTIONS]),
    );
    for (const [index, key] of page.entries()) copies.set(key, found.value[index] ?? null);
    slot = Math.max(slot, found.context.slot);
  }
}

/** Copies what a request lacked, all or nothing. A failure must never read as "there is no such account". */
export async function copyFromMainnet(store: Store, lacking: NotCopied, source: Source): Promise<void> {
  let mainnet: ReturnType<Source> | undefined;
  const read: Read = async (method, params) => {
    mainnet ??= source();
    return (await mainnet).request(method, params);
  };
  const [copies, slot] = await fetchCopies(store, lacking, read).catch((error: unknown) => {
    if (!(error instanceof PurserError) || error.code === "CANCELLED") throw error;
    const problem = `The sandbox could not copy accounts from mainnet. ${error.message}`;
    throw new PurserError(error.code, problem, `${error.remedy} Without PURSER_SANDBOX_FORK it needs no connection.`);
  });
  store.writing(() => {
    for (const [key, copy] of copies) {
      // Another request may have copied it meanwhile, and changed it since.
      if (copy && mayCopy(copy) && !store.isSettled(key)) store.setAccount(key, copy);
      store.settle(key);
    }
    if (lacking.holder) store.settle(holdingsKey(lacking.holder));
    // Programs, lookup tables and pools note the slot of their last change, and work only in later ones.
    const now = store.now();
    if (slot >= now.slot) store.jumpTo(slot + 1, now);
  });
}
