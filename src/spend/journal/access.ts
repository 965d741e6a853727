import type { Database, Query, Wallets } from "./database.ts";
import { busy, unavailable } from "./errors.ts";
import { indexOldOperations } from "./upgrade.ts";

/** Naming wallets is a write that keeps to them. */
export type Mode = "read" | "write" | Wallets;

/** A process's way to the journal's database, which is opened on first use, and again after a failure to open it. */
export class Access {
  private readonly open: () => Promise<Database>;
  private database?: Promise<Database>;
  private closed = false;

  constructor(open: () => Promise<Database>) {
    this.open = open;
  }

  async use<T>(mode: Mode, work: (query: Query) => Promise<T>): Promise<T> {
    try {
      if (this.closed) throw new Error("the server is shutting down");
      this.database ??= this.openWhole().catch((error: unknown) => {
        this.database = undefined;
        throw error;
      });
      const database = await this.database;
      return await (typeof mode === "string" ? database[mode](work) : database.write(work, mode));
    } catch (error) {
      throw unavailable(error);
    }
  }

  /** Gives up after `ms`, unless it is already committing. Work that was given up is rolled back, never stored later. */
  useWithin<T>(ms: number, mode: Mode, work: (query: Query) => Promise<T>, onGiveUp: () => void): Promise<T> {
    return new Promise((resolve, reject) => {
      let isGivenUp = false;
      const timer = setTimeout(() => {
        isGivenUp = true;
        onGiveUp();
        reject(busy());
      }, ms);
      this.use(mode, async (query) => {
        const result = await work(query);
        if (isGivenUp) throw busy();
        clearTimeout(timer);
        return result;
      })
        .then(resolve, reject)
        .finally(() => clearTimeout(timer));
    });
  }

  async close(): Promise<void> {
    this.closed = true;
    await (await this.database?.catch(() => undefined))?.close();
    this.database = undefined;
  }

  private async openWhole(): Promise<Database> {
    const database = await this.open();
    await indexOldOperations(database).catch(async (error: unknown) => {
      await database.close();
      throw error;
    });
    return database;
  }
}
