import type { Action } from "../define.ts";
import { getPnl } from "./get-pnl.ts";
import { getStatement } from "./get-statement.ts";
import { getTokenHolders } from "./get-token-holders.ts";

export const booksActions: Action[] = [getStatement, getPnl, getTokenHolders];
