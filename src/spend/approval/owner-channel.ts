import type { Operation } from "../journal/records.ts";

/** `opening`: a browser was started a moment ago, and has not fetched the page yet. */
export type PageState = "open" | "opening" | "closed";

/** How the spend path reaches the owner. What they read is worded in `src/owner`. */
export interface OwnerChannel {
  /** A waiting operation's sheet, as text for a host's dialog. */
  question(operation: Operation): Promise<string>;
  /** Opens the approval page, where that is possible and no tab shows it. Never throws. */
  show(operation: Operation): Promise<void>;
  pageState(): PageState;
  /** `purser approve`, with whole paths and this server's home folder. */
  approveCommand(operationId: string): string;
}
