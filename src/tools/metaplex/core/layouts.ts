import {
  createDecoder,
  type Decoder,
  getAddressCodec,
  getArrayDecoder,
  getConstantDecoder,
  getDiscriminatedUnionCodec,
  getNullableDecoder,
  getStructCodec,
  getStructDecoder,
  getU8Decoder,
  getU32Decoder,
  getU64Decoder,
  getUnitCodec,
} from "@solana/kit";
import type { Account } from "../../../chain/accounts.ts";
import { decodeWhole } from "../../../chain/layouts.ts";
import { TEXT } from "../borsh.ts";

export const CORE_PROGRAM = "CoREENxT6tW1HoK8ypY1SxRMZTcVPm7R94rH4PZNhX7d";

/** The first byte of an account, and of each of its parts. */
export const KEYS = { asset: 1, header: 3, registry: 4, collection: 5 } as const;

/** In the program's order. */
const PLUGIN_NAMES = [
  "royalties",
  "freeze delegate",
  "burn delegate",
  "transfer delegate",
  "update delegate",
  "permanent freeze delegate",
  "attributes",
  "permanent transfer delegate",
  "permanent burn delegate",
  "edition",
  "master edition",
  "add blocker",
  "immutable metadata",
  "verified creators",
  "autograph",
  "bubblegum",
  "execute freeze delegate",
  "permanent execute freeze delegate",
  "groups",
] as const;
/** The lifecycle events `Transfer` and `Burn`. */
const MOVING_EVENTS = [1, 2];

const [address, u8, u32, u64] = [getAddressCodec(), getU8Decoder(), getU32Decoder(), getU64Decoder()];
const key = (value: number): Decoder<void> => getConstantDecoder(Uint8Array.of(value));
const addressed = getStructCodec([["address", address]]);

export const UPDATE_AUTHORITY = getDiscriminatedUnionCodec([
  ["None", getUnitCodec()],
  ["Address", addressed],
  ["Collection", addressed],
]);
const pluginAuthority = getDiscriminatedUnionCodec([
  ["None", getUnitCodec()],
  ["Owner", getUnitCodec()],
  ["UpdateAuthority", getUnitCodec()],
  ["Address", addressed],
]);

const asset = getStructDecoder([
  ["key", key(KEYS.asset)],
  ["owner", address],
  ["authority", UPDATE_AUTHORITY],
  ["name", TEXT],
  ["uri", TEXT],
  ["sequence", getNullableDecoder(u64)],
]);
const collection = getStructDecoder([
  ["key", key(KEYS.collection)],
  ["updateAuthority", address],
  ["name", TEXT],
  ["uri", TEXT],
  ["minted", u32],
  ["members", u32],
]);
const header = getStructDecoder([
  ["key", key(KEYS.header)],
  ["registryOffset", u64],
]);
const record = getStructDecoder([
  ["type", u8],
  ["authority", pluginAuthority],
  ["offset", u64],
]);
const check = getStructDecoder([
  ["event", u8],
  ["flags", u32],
]);
const adapter = getStructDecoder([
  ["type", u8],
  ["authority", pluginAuthority],
  ["checks", getNullableDecoder(getArrayDecoder(check))],
  ["offset", u64],
  ["dataOffset", getNullableDecoder(u64)],
  ["dataLength", getNullableDecoder(u64)],
]);
const registry = getStructDecoder([
  ["key", key(KEYS.registry)],
  ["plugins", getArrayDecoder(record)],
  ["adapters", getArrayDecoder(adapter)],
]);
const attribute = getStructDecoder([
  ["trait", TEXT],
  ["value", TEXT],
]);

export interface Plugin {
  /** `transfer check` is an oracle or a hook that is asked on each transfer or burn. */
  name: (typeof PLUGIN_NAMES)[number] | "transfer check" | "unknown plugin";
  authority: ReturnType<typeof pluginAuthority.decode>;
  /** The account from this plugin's own fields on. */
  data: Uint8Array;
}

/** Every text is exactly as its creator wrote it. */
interface Item {
  account: Account;
  address: string;
  name: string;
  uri: string;
  plugins: Plugin[];
  /** A member of a collection has none of its own. */
  updateAuthority?: string;
}

export type CoreAsset = Item & { kind: "asset"; owner: string; collection?: string };
export type CoreCollection = Item & { kind: "collection"; updateAuthority: string; members: number };
export type CoreItem = CoreAsset | CoreCollection;

function pluginsAt(data: Uint8Array, start: number): Plugin[] {
  if (start === data.length) return [];
  const offset = decodeWhole(header, data.subarray(start))?.registryOffset;
  const found = offset === undefined ? undefined : decodeWhole(registry, data.subarray(Number(offset)));
  if (!found) return [{ name: "unknown plugin", authority: { __kind: "UpdateAuthority" }, data }];
  const checks = found.adapters.filter(({ checks }) => checks?.some(({ event }) => MOVING_EVENTS.includes(event)));
  return [
    ...found.plugins.map(({ type, authority, offset }): Plugin => {
      return { name: PLUGIN_NAMES[type] ?? "unknown plugin", authority, data: data.subarray(Number(offset) + 1) };
    }),
    ...checks.map(({ authority }): Plugin => ({ name: "transfer check", authority, data })),
  ];
}

/** The plugins begin where the fixed fields end. */
const withPlugins = <T>(fields: Decoder<T>): Decoder<T & { plugins: Plugin[] }> =>
  createDecoder({
    read(bytes, offset) {
      const [value, end] = fields.read(bytes, offset);
      return [{ ...value, plugins: pluginsAt(Uint8Array.from(bytes), end) }, bytes.length];
    },
  });
const [ASSET, COLLECTION] = [withPlugins(asset), withPlugins(collection)];

export function asCoreAsset(account: Account | null | undefined): CoreAsset | undefined {
  const found = account?.owner === CORE_PROGRAM && decodeWhole(ASSET, account.data);
  if (!found) return undefined;
  const { owner, authority, name, uri, plugins } = found;
  const updateAuthority = authority.__kind === "Address" ? authority.address : undefined;
  const collection = authority.__kind === "Collection" ? authority.address : undefined;
  return { kind: "asset", account, address: account.address, owner, name, uri, plugins, updateAuthority, collection };
}

export function asCoreCollection(account: Account | null | undefined): CoreCollection | undefined {
  const found = account?.owner === CORE_PROGRAM && decodeWhole(COLLECTION, account.data);
  if (!found) return undefined;
  const { updateAuthority, name, uri, plugins, members } = found;
  return { kind: "collection", account, address: account.address, name, uri, plugins, updateAuthority, members };
}

export const asCoreItem = (account: Account | null): CoreItem | undefined =>
  asCoreAsset(account) ?? asCoreCollection(account);

function listIn<T>({ plugins }: CoreItem, name: Plugin["name"], item: Decoder<T>): T[] {
  const plugin = plugins.find((one) => one.name === name);
  return (plugin && decodeWhole(getArrayDecoder(item), plugin.data)) ?? [];
}

export const attributesOf = (item: CoreItem): { trait: string; value: string }[] =>
  listIn(item, "attributes", attribute);

/** Those whom the update delegate plugin lists, beside its own authority. */
export const moreUpdateDelegates = (item: CoreItem): string[] => listIn(item, "update delegate", address);
