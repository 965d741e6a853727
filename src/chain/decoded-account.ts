import { SYSTEM_PROGRAM as NOBODY } from "../core/programs.ts";

/** Something of value in an account, and everyone who has a say in taking it out. */
export interface Asset {
  /** `SOL`, a mint, or, for a thing that is one of a kind, the address of its own account. */
  token: string;
  units: bigint;
  /** Whose name it is in. */
  owner: string;
  /** Others who can take it or stop the owner, and whom the owner need not have agreed to. */
  sharedWith?: string[];
  /** Others who can take it because the owner has allowed them. */
  delegates?: string[];
  /** What may keep even the owner from taking it out. Equal for equal locks. */
  lock?: string;
  /** Names a right to units that are kept elsewhere, such as "allowance". Unique in its account. */
  claim?: string;
}

/** Who holds each power over an account, by the power's name. A power that nobody holds is left out. */
export type Authorities = Record<string, string>;

export interface DecodedAccount {
  authorities: Authorities;
  /**
   * Lamports that none of these covers count as the account's own. The powers of a token's issuer, such as freezing,
   * are the same over every account of that token, and are left out.
   */
  assets: Asset[];
  /** Until when it is locked up, if it ever was. Equal for equal lock-ups. */
  lockup?: string;
  /** How many base units a delegate may still take. */
  allowance?: { delegate: string; units: bigint };
  /** Whose it is, where changing hands is a payment and no change of authority. A power that another gets is one. */
  holder?: string;
  /** Its program has closed it and left a stub, so the powers over it have ended and nobody gave them up. */
  isClosed?: boolean;
  /**
   * Another account that gives powers over this one, as a collection does over its members. The spend path reads
   * it, and decodes this one again with `Account.governor` set.
   */
  governor?: string;
}

/** What `inspect_address` says of an account. */
export interface AccountDescription {
  kind: string;
  summary: string;
  /** Beyond those of `decodeAccount`. */
  authorities?: Authorities;
  token?: string;
  amount?: string;
  name?: string;
  symbol?: string;
  uri?: string;
  decimals?: number;
  supply?: string;
  extensions?: string[];
  state?: string;
  validator?: string;
}

/** Leaves out the powers that nobody holds, which programs write as nothing or as an address of zeros. */
export function heldPowers(holders: Record<string, { toString(): string } | null | undefined>): Authorities {
  const named = Object.entries(holders).map(([power, holder]) => [power, String(holder ?? NOBODY)]);
  return Object.fromEntries(named.filter(([, holder]) => holder !== NOBODY));
}
