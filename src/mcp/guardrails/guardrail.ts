import { messageOf, PurserError } from "../../core/errors.ts";
import { cleanText } from "../../core/untrusted.ts";

type Fields = Record<string, unknown>;

export interface GuardedCall {
  tool: string;
  /** Whether the tool signs transactions. */
  signs: boolean;
  /** Who made the call, where the transport knows. */
  caller?: string;
}

/** Returns the fields to use instead, or nothing to leave them. Throwing refuses. */
// biome-ignore lint/suspicious/noConfusingVoidType: a check that only refuses needs no return statement
export type Check = (fields: Fields, call: GuardedCall) => Fields | void | Promise<Fields | void>;

/** Sees every call, of built-in and added tools alike. */
export interface Guardrail {
  name: string;
  /** Sees the arguments as they were sent, before they are parsed. */
  input?: Check;
  /** Sees the structured result. It cannot change or hide how a signing tool's operation ended. */
  output?: Check;
}

export async function applyGuardrails(
  guardrails: Guardrail[],
  side: "input" | "output",
  given: Fields,
  call: GuardedCall,
): Promise<Fields> {
  let fields = given;
  for (const guardrail of guardrails) {
    try {
      fields = (await guardrail[side]?.(fields, call)) ?? fields;
    } catch (error) {
      if (error instanceof PurserError) throw error;
      const reason = cleanText(messageOf(error), 300).replace(/\.$/, "");
      throw new PurserError(
        "FORBIDDEN",
        `The guardrail ${guardrail.name} refused: ${reason}.`,
        "Ask the server's owner.",
      );
    }
  }
  return fields;
}
