import { randomBytes } from "node:crypto";
import { base58 } from "@scure/base";
import { keyPairFromSeed } from "../core/ed25519.ts";
import { USDC } from "../core/known-tokens.ts";
import { Sqlite } from "../core/sqlite.ts";
import type { Account } from "./account.ts";
import { FIRST_SLOT, type Genesis, type Moment, momentAt } from "./clock.ts";
import type { Holder } from "./failure.ts";
import { usdcMint } from "./faucet.ts";
import { genesisAccounts } from "./genesis.ts";
import { History } from "./history.ts";
import { readHolding, readMint } from "./tokens.ts";

// Bytes are base64 and amounts are decimal text, because both SQLite drivers bind text safely.
const MIGRATIONS = [
  `CREATE TABLE wallet (secret_key TEXT NOT NULL);
   CREATE TABLE genesis (hash TEXT NOT NULL, created_ms INTEGER NOT NULL);
   CREATE TABLE jumps (to_slot INTEGER PRIMARY KEY, total_skipped INTEGER NOT NULL);
   CREATE TABLE funded (address TEXT PRIMARY KEY) WITHOUT ROWID;
   CREATE TABLE accounts (
     address TEXT PRIMARY KEY, lamports TEXT NOT NULL, owner TEXT NOT NULL, executable INTEGER NOT NULL,
     token_owner TEXT, token_mint TEXT, data TEXT NOT NULL);
   CREATE INDEX accounts_by_owner ON accounts (owner);
   CREATE INDEX accounts_by_token_owner ON accounts (token_owner) WHERE token_owner IS NOT NULL;
   CREATE INDEX accounts_by_token_mint ON accounts (token_mint) WHERE token_mint IS NOT NULL;
   CREATE TABLE transactions (
     position INTEGER PRIMARY KEY, signature TEXT NOT NULL UNIQUE, message_hash TEXT NOT NULL UNIQUE,
     slot INTEGER NOT NULL, block_time INTEGER NOT NULL, err TEXT NOT NULL, memo TEXT,
     wire TEXT NOT NULL, meta TEXT NOT NULL);
   CREATE TABLE mentions (
     address TEXT NOT NULL, position INTEGER NOT NULL, PRIMARY KEY (address, position)) WITHOUT ROWID;`,
  // Format 1 kept no list of closed accounts, but a transaction has named each of them.
  `CREATE TABLE settled (key TEXT PRIMARY KEY) WITHOUT ROWID;
   INSERT INTO settled SELECT DISTINCT address FROM mentions;`,
];
const CHAIN_TABLES = ["genesis", "jumps", "funded", "accounts", "transactions", "mentions", "settled"];
const SELECT_ACCOUNTS = "SELECT address, lamports, owner, executable, data FROM accounts";

interface AccountRow {
  address: string;
  lamports: string;
  owner: string;
  executable: number;
  data: string;
}

function toAccount({ lamports, owner, executable, data }: AccountRow): Account {
  return { lamports: BigInt(lamports), owner, executable: executable === 1, data: Buffer.from(data, "base64") };
}

export const holdingsKey = ({ owner, program }: Holder): string => `${owner} ${program}`;

/** All of the sandbox's state. Nothing is cached, so every process sees the others' work at once. */
export class Store {
  readonly history: History;
  private readonly database: Sqlite;

  constructor(path: string) {
    this.database = new Sqlite(path, MIGRATIONS, "NORMAL");
    this.history = new History(this.database);
    if (!this.secretKey()) this.writing(() => this.initialize());
    if (!readMint(this.account(USDC))) this.writing(() => this.addUsdc());
  }

  reading<T>(work: () => T): T {
    return this.database.transaction(work, "DEFERRED");
  }

  writing<T>(work: () => T): T {
    return this.database.transaction(work);
  }

  secretKey(): string | undefined {
    return this.database.all<{ secret_key: string }>("SELECT secret_key FROM wallet")[0]?.secret_key;
  }

  startChain(): void {
    for (const table of CHAIN_TABLES) this.database.run(`DELETE FROM ${table}`);
    this.database.run("INSERT INTO genesis VALUES (?, ?)", base58.encode(randomBytes(32)), Date.now());
    for (const [address, account] of genesisAccounts()) this.setAccount(address, account);
    this.addUsdc();
  }

  now(): Moment {
    const [row] = this.database.all<Genesis & { skipped: number | null }>(
      `SELECT hash, created_ms AS createdMs,
         (SELECT total_skipped FROM jumps ORDER BY to_slot DESC LIMIT 1) AS skipped FROM genesis`,
    );
    if (!row) throw new Error("the sandbox has no genesis");
    return momentAt(row, row.skipped ?? 0, Date.now());
  }

  /** Skips the slots in between. No block is made, so blockhashes stay valid. */
  jumpTo(slot: number, now: Moment): void {
    this.database.run("INSERT INTO jumps VALUES (?, ?)", slot, slot - FIRST_SLOT - now.height);
  }

  /** The height of the block in a slot, or undefined if the slot was skipped. */
  heightOf(slot: number): number | undefined {
    const jumps = this.database.all<{ to_slot: number; total_skipped: number }>("SELECT * FROM jumps ORDER BY to_slot");
    const height = slot - FIRST_SLOT - (jumps.findLast((jump) => jump.to_slot <= slot)?.total_skipped ?? 0);
    const next = jumps.find((jump) => jump.to_slot > slot);
    return next && height > next.to_slot - FIRST_SLOT - next.total_skipped ? undefined : height;
  }

  isFunded(address: string): boolean {
    return this.database.all("SELECT 1 FROM funded WHERE address = ?", address).length > 0;
  }

  markFunded(address: string): void {
    this.database.run("INSERT INTO funded VALUES (?)", address);
  }

  /** Whether the fork is done with an address or a list of holdings: it is here, was closed here, or was asked for. */
  isSettled(key: string): boolean {
    const sql = "SELECT 1 FROM accounts WHERE address = ? UNION ALL SELECT 1 FROM settled WHERE key = ?";
    return this.database.all(sql, key, key).length > 0;
  }

  settle(key: string): void {
    this.database.run("INSERT OR IGNORE INTO settled VALUES (?)", key);
  }

  account(address: string): Account | null {
    const [row] = this.database.all<AccountRow>(`${SELECT_ACCOUNTS} WHERE address = ?`, address);
    return row ? toAccount(row) : null;
  }

  /** Those of these that exist. One query costs little more than reading one account. */
  accounts(addresses: readonly string[]): Map<string, Account> {
    const sql = `${SELECT_ACCOUNTS} WHERE address IN (SELECT value FROM json_each(?))`;
    const rows = this.database.all<AccountRow>(sql, JSON.stringify(addresses));
    return new Map(rows.map((row) => [row.address, toAccount(row)]));
  }

  accountsBy(column: "owner" | "token_owner" | "token_mint", value: string): [string, Account][] {
    const rows = this.database.all<AccountRow>(`${SELECT_ACCOUNTS} WHERE ${column} = ?`, value);
    return rows.map((row) => [row.address, toAccount(row)]);
  }

  setAccount(address: string, account: Account | null): void {
    if (!account || account.lamports === 0n) {
      this.database.run("DELETE FROM accounts WHERE address = ?", address);
      this.settle(address);
      return;
    }
    const holding = readHolding(account);
    this.database.run(
      "INSERT OR REPLACE INTO accounts VALUES (?, ?, ?, ?, ?, ?, ?)",
      address,
      String(account.lamports),
      account.owner,
      Number(account.executable),
      holding?.owner ?? null,
      holding?.mint ?? null,
      account.data.toString("base64"),
    );
  }

  close(): void {
    this.database.close();
  }

  /** A chain from before the mint may hold SOL that was sent to its address. That stays there. */
  private addUsdc(): void {
    const [found, mint] = [this.account(USDC), usdcMint()];
    if (readMint(found)) return;
    this.setAccount(USDC, found && found.lamports > mint.lamports ? { ...mint, lamports: found.lamports } : mint);
  }

  private initialize(): void {
    // Another process may have got here first.
    if (this.secretKey()) return;
    const seed = randomBytes(32);
    const secretKey = Buffer.concat([seed, keyPairFromSeed(seed).publicKey]);
    this.database.run("INSERT INTO wallet VALUES (?)", secretKey.toString("base64"));
    this.startChain();
  }
}
