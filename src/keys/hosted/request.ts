import { z } from "zod";
import { PurserError } from "../../core/errors.ts";
import { HttpFailure, type HttpRequest, sendHttp } from "../../core/http.ts";
import { redact } from "../../core/secrets.ts";
import { cleanText } from "../../core/untrusted.ts";
import { parseJson } from "../parse-json.ts";

/** With a signal, the spend path's deadline comes first. */
const LOOKUP_MS = 10_000;
const SIGNING_MS = 35_000;
const MOST_BYTES = 1_000_000;

export interface Provider {
  name: string;
  /** The settings that a refusal most likely comes from. */
  settings: string;
}

/** The four services' ways of saying why. */
const complaintSchema = z.object({
  __type: z.string().optional(),
  message: z.string().optional(),
  error: z.string().optional(),
  errors: z.array(z.string()).optional(),
});

export function refusal({ name, settings }: Provider, what: string): PurserError {
  const remedy = `Check PURSER_SIGNER_KEY, ${settings}, and what ${name} allows them to do.`;
  return new PurserError("INVALID_SETTING", `${name} ${what}.`, remedy);
}

function unavailable({ name }: Provider, what: string): PurserError {
  return new PurserError("UPSTREAM_UNAVAILABLE", `The signer, ${name}, ${what}.`, "Check it, and repeat the call.");
}

function statusText(status: number, reply: unknown): string {
  // Redacted before it is cut, since half a secret would no longer be recognised.
  const said = redact(
    Object.values(complaintSchema.safeParse(reply).data ?? {})
      .flat()
      .join(": "),
  );
  return said ? `HTTP ${status}: ${cleanText(said, 200)}` : `HTTP ${status}`;
}

/** One request, with no retry: the caller repeats the call. */
export async function askProvider<T>(
  provider: Provider,
  request: Pick<HttpRequest, "url" | "headers" | "body" | "signal">,
  schema: z.ZodType<T>,
): Promise<T> {
  const timeoutMs = request.signal ? SIGNING_MS : LOOKUP_MS;
  const { status, text } = await sendHttp({ ...request, timeoutMs, maxBytes: MOST_BYTES }).catch((error: unknown) => {
    throw error instanceof HttpFailure ? unavailable(provider, error.message) : error;
  });
  const reply = parseJson(text);
  if (status === 429 || status >= 500) throw unavailable(provider, `failed (${statusText(status, reply)})`);
  if (status !== 200) throw refusal(provider, `refused the request (${statusText(status, reply)})`);
  const parsed = schema.safeParse(reply);
  if (!parsed.success) throw unavailable(provider, "sent a reply that Purser cannot read");
  return parsed.data;
}
