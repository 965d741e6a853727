import type { Action } from "../actions/define.ts";
import type { Protocol } from "../chain/protocol.ts";
import type { Signer } from "../spend/signer.ts";
import type { Guardrail } from "./guardrails/guardrail.ts";

/** What a plugin returns, and what `createServer` takes. */
export interface Extensions {
  /** More tools. They are on by default. */
  actions?: Action[];
  /** More programs that Purser can read. None may be a built-in one. */
  protocols?: Protocol[];
  guardrails?: Guardrail[];
  /** Takes the place of the key in the settings. */
  signer?: Signer;
}
