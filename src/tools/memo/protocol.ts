import type { Protocol } from "../../chain/protocol.ts";
import { MEMO_PROGRAMS } from "../../core/programs.ts";

export const memo: Protocol = { name: "Memo", programs: MEMO_PROGRAMS };
