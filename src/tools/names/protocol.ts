import type { Protocol } from "../../chain/protocol.ts";
import { NAME_PROGRAM } from "./sns.ts";
import { RECORD_PROGRAM } from "./sol.ts";

/** Names are only resolved, so any instruction that would change one is unknown. */
export const names: Protocol = {
  name: "Name Service",
  programs: [NAME_PROGRAM, RECORD_PROGRAM],
  programNames: { [RECORD_PROGRAM]: "Record Service" },
};
