import { existsSync } from "node:fs";
import type { Contacts, OwnToken } from "../actions/context.ts";
import type { Chain } from "../chain/rpc/connection.ts";
import { AddressBook, type Contact } from "../core/address-book.ts";
import { within, withWait } from "../core/deadline.ts";
import { readContacts } from "../spend/journal/contacts.ts";
import type { Journal } from "../spend/journal/journal.ts";
import type { JournalPlace } from "../spend/journal/open-database.ts";
import { type Operation, scopeKey } from "../spend/journal/records.ts";
import { records } from "../spend/journal/rows.ts";
import { journalPath } from "../spend/journal/sqlite-database.ts";
import { getTokenMetadata } from "../tools/metaplex/token-metadata.ts";

/** A result goes without names sooner than wait longer for the journal. */
const SHOWING_WAIT_MS = 500;

interface Sources {
  journal: Journal;
  settings: JournalPlace;
  chain: Chain;
  findWallet(): Promise<string | undefined>;
}

/** The names as one call sees them. Each kind is read at most once, and only when it is asked for. */
export class CallContacts implements Contacts {
  consulted: readonly Contact[] = [];
  private readonly sources: Sources;
  private reading?: Promise<AddressBook>;
  private showing?: Promise<AddressBook>;
  private own?: Promise<OwnToken[]>;

  constructor(sources: Sources) {
    this.sources = sources;
  }

  async book(): Promise<AddressBook> {
    const book = await this.read();
    this.consulted = book.contacts;
    return book;
  }

  known(): Promise<AddressBook> {
    this.showing ??= withWait(SHOWING_WAIT_MS, undefined, (wait) => within(this.read(), wait)).catch(
      () => new AddressBook(),
    );
    return this.showing;
  }

  ownTokens(): Promise<OwnToken[]> {
    this.own ??= this.readOwnTokens();
    return this.own;
  }

  /** Looking for names must not create a journal. */
  private hasJournal(): boolean {
    const { databaseUrl, home } = this.sources.settings;
    return !!databaseUrl || existsSync(journalPath(home));
  }

  private read(): Promise<AddressBook> {
    this.reading ??= this.hasJournal() ? this.sources.journal.read(readContacts) : Promise.resolve(new AddressBook());
    return this.reading;
  }

  /** The journal says which mints the wallet made, and the chain what they are called now. */
  private async readOwnTokens(): Promise<OwnToken[]> {
    const { journal, chain, findWallet } = this.sources;
    const wallet = this.hasJournal() && (await findWallet());
    if (!wallet) return [];
    const scope = scopeKey({ cluster: (await chain.cluster()).genesisHash, wallet });
    const sql =
      "SELECT record FROM operations WHERE scope = ? AND tool = 'create_token' AND state IN ('confirmed', 'active')";
    const made = await journal.read((query) => records<Operation>(query, sql, scope));
    const mints = made.map(({ details }) => String(details.mint));
    if (mints.length === 0) return [];
    return [...(await getTokenMetadata(chain, mints))].map(([mint, { symbol }]) => ({ mint, symbol }));
  }
}
