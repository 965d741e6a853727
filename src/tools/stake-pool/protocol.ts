import type { Protocol } from "../../chain/protocol.ts";

export const stakePool: Protocol = { name: "Stake Pool", programs: ["SPoo1Ku8WFXoNDMHPsrGSTSG1Y47rzgn41SLUNakuHy"] };
