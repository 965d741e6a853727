import type { Sqlite } from "../core/sqlite.ts";

export interface Landed {
  signature: string;
  slot: number;
  blockTime: number;
  /** JSON text: `null`, or the error in Agave's shape. */
  err: string;
}

type WithMemo<Entry> = Entry & { memo: string | null };

interface LandedInFull extends Landed {
  /** The signed bytes in base64. */
  wire: string;
  /** JSON text, as `getTransaction` gives it. */
  meta: string;
}

const SUMMARY = "signature, slot, block_time AS blockTime, err";

/** Landed transactions. A transaction's position is its place in the order of landing, from 1. */
export class History {
  private readonly database: Sqlite;

  constructor(database: Sqlite) {
    this.database = database;
  }

  count(): number {
    const [row] = this.database.all<{ last: number | null }>("SELECT max(position) AS last FROM transactions");
    return row?.last ?? 0;
  }

  countSince(slot: number): number {
    const sql = "SELECT position FROM transactions WHERE slot < ? ORDER BY position DESC LIMIT 1";
    return this.count() - (this.database.all<{ position: number }>(sql, slot)[0]?.position ?? 0);
  }

  hasMessage(messageHash: string): boolean {
    return this.database.all("SELECT 1 FROM transactions WHERE message_hash = ?", messageHash).length > 0;
  }

  add(landed: WithMemo<LandedInFull>, messageHash: string, addresses: readonly string[]): void {
    const { signature, slot, blockTime, err, memo, wire, meta } = landed;
    const position = this.count() + 1;
    const values = [position, signature, messageHash, slot, blockTime, err, memo, wire, meta];
    this.database.run("INSERT INTO transactions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", ...values);
    this.database.run("INSERT INTO mentions SELECT value, ? FROM json_each(?)", position, JSON.stringify(addresses));
  }

  find(signature: string): (LandedInFull & { position: number }) | undefined {
    const sql = `SELECT position, ${SUMMARY}, wire, meta FROM transactions WHERE signature = ?`;
    return this.database.all<LandedInFull & { position: number }>(sql, signature)[0];
  }

  summary(signature: string): Landed | undefined {
    return this.database.all<Landed>(`SELECT ${SUMMARY} FROM transactions WHERE signature = ?`, signature)[0];
  }

  /** Newest first, strictly between the two positions. */
  mentioning(address: string, after: number, before: number, limit: number): WithMemo<Landed>[] {
    // The position orders a slot's transactions, as an index would.
    // The memo is read as JSON because libsql cuts text at a zero byte.
    const sql = `SELECT ${SUMMARY}, position AS transactionIndex, json_quote(memo) AS memo
      FROM mentions JOIN transactions USING (position)
      WHERE address = ? AND mentions.position > ? AND mentions.position < ? ORDER BY mentions.position DESC LIMIT ?`;
    const rows = this.database.all<Landed & { memo: string }>(sql, address, after, before, limit);
    return rows.map((row) => ({ ...row, memo: JSON.parse(row.memo) }));
  }
}
