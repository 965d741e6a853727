import type { Context } from "../actions/context.ts";
import type { Wait } from "../core/deadline.ts";
import type { Books } from "../owner/current.ts";

/** What the console needs of the process. It can read the wallet, and cannot sign. */
export interface ConsoleServices extends Books {
  context(wait: Wait): Context;
  /** Follows what is unsettled on the chain until it settles. */
  follow(): void;
}
