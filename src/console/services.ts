import type { Context } from "../actions/context.ts";
import type { Wait } from "../core/deadline.ts";
import type { Settings } from "../core/settings.ts";
import type { Journal } from "../spend/journal/journal.ts";

/** What the console needs of the process. It can read the wallet, and cannot sign. */
export interface ConsoleServices {
  settings: Settings;
  journal: Journal;
  context(wait: Wait): Context;
}
