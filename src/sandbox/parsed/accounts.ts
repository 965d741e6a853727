import { isOption, isSome, unwrapOption } from "@solana/kit";
import { AccountState, type Extension, getMintDecoder, getTokenDecoder } from "@solana-program/token-2022";
import { asLookupTable } from "../../chain/lookup-tables.ts";
import { SYSTEM_PROGRAM as NOBODY, TOKEN_PROGRAM } from "../../core/programs.ts";
import type { Account } from "../account.ts";
import { NotCopied } from "../failure.ts";
import { readHolding, readMint, uiTokenAmount } from "../tokens.ts";

type ReadAccount = (address: string) => Account | null;

/** The extensions whose fields have the same names in the makers' client as in a node's reply. */
const EXTENSIONS: Extension["__kind"][] = [
  "ImmutableOwner",
  "NonTransferable",
  "NonTransferableAccount",
  "TransferFeeConfig",
  "TransferFeeAmount",
  "MintCloseAuthority",
  "PermanentDelegate",
  "TransferHook",
  "TransferHookAccount",
  "MemoTransfer",
  "CpiGuard",
  "MetadataPointer",
  "TokenMetadata",
];
const ADDRESS_FIELD = /authority$|^delegate$|^programId$/i;

function parseField([name, value]: [string, unknown]): [string, unknown] {
  if (isOption(value)) return [name, unwrapOption(value)];
  if (value instanceof Map) return [name, [...value]];
  return [name, value === NOBODY && ADDRESS_FIELD.test(name) ? null : value];
}

function parseExtensions(extensions: Extension[] | null): object[] | undefined {
  const parsed = (extensions ?? []).flatMap(({ __kind: kind, ...fields }) => {
    if (kind === "Uninitialized") return [];
    if (!EXTENSIONS.includes(kind)) return { extension: "unparseableExtension" };
    const state = Object.entries(fields).map(parseField);
    const extension = kind.charAt(0).toLowerCase() + kind.slice(1);
    return state.length > 0 ? { extension, state: Object.fromEntries(state) } : { extension };
  });
  return parsed.length > 0 ? parsed : undefined;
}

function parseMint({ data }: Account): object {
  const mint = getMintDecoder().decode(data);
  return {
    decimals: mint.decimals,
    supply: String(mint.supply),
    isInitialized: mint.isInitialized,
    mintAuthority: unwrapOption(mint.mintAuthority),
    freezeAuthority: unwrapOption(mint.freezeAuthority),
    extensions: parseExtensions(unwrapOption(mint.extensions)),
  };
}

function parseHolding({ data }: Account, decimals: number): object {
  const { mint, owner, amount, state, isNative, delegate, delegatedAmount, closeAuthority, extensions } =
    getTokenDecoder().decode(data);
  return {
    mint,
    owner,
    tokenAmount: uiTokenAmount(amount, decimals),
    state: state === AccountState.Frozen ? "frozen" : "initialized",
    isNative: isSome(isNative),
    ...(isSome(isNative) && { rentExemptReserve: uiTokenAmount(isNative.value, decimals) }),
    ...(isSome(delegate) && { delegate: delegate.value, delegatedAmount: uiTokenAmount(delegatedAmount, decimals) }),
    closeAuthority: unwrapOption(closeAuthority) ?? undefined,
    extensions: parseExtensions(unwrapOption(extensions)),
  };
}

function parse(account: Account, read: ReadAccount): [program: string, type: string, info: object] | undefined {
  const tokenProgram = account.owner === TOKEN_PROGRAM ? "spl-token" : "spl-token-2022";
  if (readMint(account)) return [tokenProgram, "mint", parseMint(account)];
  const holding = readHolding(account);
  const mint = holding && readMint(read(holding.mint));
  if (mint) return [tokenProgram, "account", parseHolding(account, mint.decimals)];
  const table = asLookupTable({ ...account, address: NOBODY })?.state;
  if (!table) return undefined;
  const slots = { deactivationSlot: String(table.deactivationSlot), lastExtendedSlot: String(table.lastExtendedSlot) };
  const { lastExtendedSlotStartIndex, authority, addresses } = table;
  const info = {
    ...slots,
    lastExtendedSlotStartIndex,
    authority: authority?.toBase58(),
    addresses: addresses.map(String),
  };
  return ["address-lookup-table", "lookupTable", info];
}

/** An account's data in the `jsonParsed` form. Undefined where it is not understood: a node then gives base64. */
export function parseAccountData(account: Account, read: ReadAccount): object | undefined {
  try {
    const [program, type, info] = parse(account, read) ?? [];
    return info && { program, parsed: { type, info }, space: account.data.length };
  } catch (error) {
    if (error instanceof NotCopied) throw error;
    return undefined;
  }
}
