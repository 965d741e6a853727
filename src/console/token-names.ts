import { isAddress } from "../core/address.ts";
import { withWait } from "../core/deadline.ts";
import type { Naming } from "../owner/tokens.ts";
import { readTokenNames } from "../spend/approval/sheet.ts";
import { readContacts } from "../spend/journal/contacts.ts";
import type { Found } from "../spend/journal/journal.ts";
import type { TokenNames } from "../spend/journal/records.ts";
import type { ConsoleServices } from "./services.ts";

/** A page shows mints sooner than wait longer for their names. */
const NAMES_WAIT_MS = 2000;

function mintsOf({ operation: { details }, transactions, payments }: Found): string[] {
  const moved = [...payments, ...(transactions[0]?.changes ?? [])].map(({ token }) => token);
  return [...new Set([...moved, details.mint, details.token])].filter(
    (token): token is string => typeof token === "string" && isAddress(token),
  );
}

/** Names the tokens in the journal, reading each mint once. Only the console's own cluster can be asked. */
export class TokenNamer {
  private readonly services: ConsoleServices;
  private readonly asked = new Set<string>();
  private readonly names: TokenNames = {};
  private cluster?: string;

  constructor(services: ConsoleServices) {
    this.services = services;
  }

  /** Reads what names it can for these operations, and gives what is then known for each. */
  async namingOf(found: Found[]): Promise<(one: Found) => Naming> {
    const [contacts] = await Promise.all([this.services.journal.read(readContacts), this.load(found)]);
    return ({ operation: { network, cluster, approval } }) => ({
      network,
      contacts,
      names: approval?.sheet?.tokens ?? (cluster === this.cluster ? this.names : undefined),
    });
  }

  private async load(found: Found[]): Promise<void> {
    const unread = (): string[] =>
      found
        .filter(({ operation }) => operation.cluster === (this.cluster ?? operation.cluster))
        .flatMap(mintsOf)
        .filter((mint) => !this.asked.has(mint));
    if (unread().length === 0) return;
    await withWait(NAMES_WAIT_MS, undefined, async (wait) => {
      const { chain } = this.services.context(wait);
      const { network, genesisHash } = await chain.cluster();
      this.cluster = genesisHash;
      const mints = unread();
      Object.assign(this.names, await readTokenNames(chain, network, mints));
      for (const mint of mints) this.asked.add(mint);
    }).catch(() => {});
  }
}
