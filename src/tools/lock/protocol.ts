import type { Protocol } from "../../chain/protocol.ts";

export const lock: Protocol = { name: "Jupiter Lock", programs: ["LocpQgucEQHbqNABEYvBvwoxCPsSbG91A1QaQhQQqjn"] };
