import type { Chain } from "../chain/rpc/connection.ts";
import type { AddressBook, Contact } from "../core/address-book.ts";
import type { Wait } from "../core/deadline.ts";
import type { PublicNetwork } from "../core/networks.ts";
import type { Services } from "../core/services.ts";
import type { Settings } from "../core/settings.ts";
import type { Progress } from "../spend/caller.ts";
import type { OrderDesk } from "../spend/orders/desk.ts";
import type { SpendingView } from "../spend/outcome.ts";
import type { Planning } from "../spend/plan.ts";

/** A token that this wallet made. */
export interface OwnToken {
  mint: string;
  symbol: string;
}

/** The names that stand for addresses. Arguments reach a handler with theirs already replaced. */
export interface Contacts {
  /** For deciding what a name means. */
  book(): Promise<AddressBook>;
  /** For showing names. It is empty where the journal does not answer at once. */
  known(): Promise<AddressBook>;
  ownTokens(): Promise<OwnToken[]>;
  /** The contacts in `book`, once the call has asked for it. */
  readonly consulted: readonly Contact[];
}

/** Everything that a handler may use during one call. The key is not in it. */
export interface Context extends Wait {
  settings: Settings;
  chain: Chain;
  /** For reading a public cluster, whichever one the wallet is on. */
  chainOn(network: PublicNetwork, wait?: Wait): Promise<Chain>;
  services: Services;
  spending: SpendingView;
  contacts: Contacts;
  /** The wallet's standing orders and alerts. */
  orders(): Promise<Pick<OrderDesk, "list" | "addAlert" | "cancel">>;
  /** The wallet's address, if there is a wallet. */
  findWallet(): Promise<string | undefined>;
  /** The wallet's address, or an error that says how to set one. */
  wallet(): Promise<string>;
  progress: Progress;
  /** Adds a PNG to the result's content. */
  attachImage(png: Uint8Array): void;
}

export interface PlanContext extends Context, Planning {
  /** A preview, which must leave nothing behind. */
  isDryRun?: boolean;
}
