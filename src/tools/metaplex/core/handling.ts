import { createHash } from "node:crypto";
import { Keypair, PublicKey, type TransactionInstruction } from "@solana/web3.js";
import { getAccount } from "../../../chain/accounts.ts";
import { deriveAddress } from "../../../chain/derive-address.ts";
import type { Chain } from "../../../chain/rpc/connection.ts";
import { type Amount, max } from "../../../core/amounts.ts";
import { PurserError } from "../../../core/errors.ts";
import { getAllTokenAccounts } from "../../token/token-accounts.ts";
import { getTokens } from "../../token/tokens.ts";
import { CREATION_FEE } from "../rent.ts";
import { getCoreItem } from "./assets.ts";
import { isFrozen, isMutable, updateAuthorityOf } from "./control.ts";
import { createAsset, createCollection, type NewItem } from "./instructions.ts";
import { CORE_PROGRAM, type CoreAsset, type CoreItem } from "./layouts.ts";

/** What an account takes beside its name and URI. */
const FIXED_BYTES = { asset: 75, collection: 49 };

function restricted(problem: string, remedy: string): never {
  throw new PurserError("TOKEN_RESTRICTED", problem, remedy);
}

/** A Core NFT has no mint. It is looked for only where the address proves to be none, so that tokens wait no longer. */
export async function orCoreItem<T>(
  chain: Chain,
  address: string,
  asMint: Promise<T>,
  asCore: (item: CoreItem) => Promise<T>,
): Promise<T> {
  try {
    return await asMint;
  } catch (error) {
    const mayBeCore = error instanceof PurserError && error.code === "INVALID_INPUT";
    const item = mayBeCore && !(await getTokens(chain, [address])).has(address) && (await getCoreItem(chain, address));
    if (item) return asCore(item);
    throw error;
  }
}

export function assertWhole(amount: Amount): void {
  if (!amount.isAll && amount.text !== "1")
    throw new PurserError("INVALID_INPUT", "An NFT is one of a kind.", "Give an amount of 1.");
  // An NFT has no built-in symbol, so a unit names something else.
  if (amount.unit) throw new PurserError("INVALID_INPUT", "The amount names another token.", "Give an amount of 1.");
}

/** The NFT, if the wallet holds it and may send or burn it. */
export function heldAsset(wallet: string, item: CoreItem, amount: Amount): CoreAsset {
  if (item.kind === "collection") {
    const problem = `${item.address} is a Core collection, which nobody holds.`;
    throw new PurserError("INVALID_INPUT", problem, "To hand it over, use set_token_authority (toolset token-admin).");
  }
  assertWhole(amount);
  if (item.owner !== wallet)
    throw new PurserError("INSUFFICIENT_FUNDS", `NFT ${item.address} is held by ${item.owner}.`, "Check the address.");
  if (isFrozen(item)) restricted(`NFT ${item.address} is frozen.`, "Only its freeze delegate can thaw it.");
  return item;
}

/** Each NFT has a wallet of its own, which only its owner can use. No simulation shows that going with it. */
export async function concernsOver(chain: Chain, { address }: CoreAsset): Promise<string[]> {
  const signer = deriveAddress(CORE_PROGRAM, ["mpl-core-execute", new PublicKey(address)]);
  const [own, accounts] = await Promise.all([getAccount(chain, signer), getAllTokenAccounts(chain, signer)]);
  const holdsFunds = own || accounts.some(({ amount }) => amount > 0n);
  return holdsFunds ? [`The NFT's own wallet, ${signer}, holds funds, which are lost with it.`] : [];
}

export function assertMayUpdate(wallet: string, item: CoreItem): void {
  const holder = updateAuthorityOf(item);
  if (!holder) restricted(`${item.address} has no update authority.`, "Nobody can do this: it was given up.");
  if (holder !== wallet)
    restricted(
      `The update authority of ${item.address} is ${holder}, not this wallet.`,
      "Only its holder can do this.",
    );
}

/** The rent that new text adds. */
export async function rentOfEdits(
  chain: Chain,
  item: CoreItem,
  edits: { name?: string; uri?: string },
): Promise<bigint> {
  if (!isMutable(item)) restricted(`The metadata of ${item.address} is locked for ever.`, "Nobody can change it.");
  const { name = item.name, uri = item.uri } = edits;
  const size = item.account.data.length;
  const grown = size + Buffer.byteLength(name + uri) - Buffer.byteLength(item.name + item.uri);
  const [before, after] = await Promise.all([chain.rent(size), chain.rent(grown)]);
  return max(0n, after - before);
}

export interface NewCoreItem {
  address: string;
  instructions: TransactionInstruction[];
  signers: Keypair[];
  /** With Metaplex's fee. */
  rent: bigint;
}

/**
 * The new account must sign. An NFT's key comes from `seed`, so that a rebuilt plan makes the same one. A collection's
 * key can edit its members for ever, so it is random and is thrown away.
 */
export async function createCoreItem(
  chain: Chain,
  { seed, isCollection, ...order }: Omit<NewItem, "address"> & { seed: string; isCollection?: boolean },
): Promise<NewCoreItem> {
  const key = isCollection
    ? Keypair.generate()
    : Keypair.fromSeed(createHash("sha256").update(`core ${order.wallet} ${seed}`).digest());
  const item = { ...order, address: key.publicKey.toBase58() };
  const size = FIXED_BYTES[isCollection ? "collection" : "asset"] + Buffer.byteLength(order.name + order.uri);
  return {
    address: item.address,
    instructions: [isCollection ? createCollection(item) : createAsset(item)],
    signers: [key],
    rent: (await chain.rent(size)) + (isCollection ? 0n : CREATION_FEE.core),
  };
}
