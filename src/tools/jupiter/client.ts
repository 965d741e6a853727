import { z } from "zod";
import { PurserError } from "../../core/errors.ts";
import { maybe } from "../../core/lenient.ts";
import type { Service, ServiceRequest } from "../../core/service-request.ts";
import type { Fetched, ServiceCall } from "../../core/services.ts";
import type { Settings } from "../../core/settings.ts";

const errorBody = maybe(z.object({ error: maybe(z.string()), message: maybe(z.string()) }));

/** Jupiter's own words in an error body. They are a stranger's text. */
export function jupiterReason(body: unknown): string | undefined {
  const error = errorBody.parse(body);
  return error?.error ?? error?.message ?? undefined;
}

function refusal(hasKey: boolean, status: number, body: unknown): PurserError | undefined {
  if (status === 401 && !hasKey)
    return new PurserError("INVALID_SETTING", "Jupiter wants a key for this.", "Set JUPITER_API_KEY (free).");
  if (status === 401) {
    const remedy = "Check it, or unset it to use the keyless tier.";
    return new PurserError("INVALID_SETTING", "Jupiter does not accept the key in JUPITER_API_KEY.", remedy);
  }
  if (status !== 403 || !hasKey || body === undefined) return undefined;
  const remedy = "Allow this product for the key in Jupiter's portal, and check its firewall rules.";
  return new PurserError("INVALID_SETTING", "Jupiter does not let the key in JUPITER_API_KEY do this.", remedy);
}

function jupiter({ apiKeys, baseUrls, callsPerMinute }: Settings): Service {
  const key = apiKeys.jupiter;
  return {
    name: "Jupiter",
    baseUrl: baseUrls.jupiter ?? "https://api.jup.ag",
    headers: key ? { "x-api-key": key } : undefined,
    perMinute: callsPerMinute.jupiter ?? (key ? 60 : 30),
    statesQuota: true,
    learnsLimit: callsPerMinute.jupiter === undefined,
    moreRequests: key ? "set JUPITER_CALLS_PER_MINUTE to your plan's limit" : "set JUPITER_API_KEY (free)",
    reason: jupiterReason,
    refusal: (status, body) => refusal(!!key, status, body),
  };
}

/** Swap, price and token calls share one budget. Give `freshMs: 0` for an answer that must never be reused. */
export function getJupiter<T>(call: ServiceCall, request: ServiceRequest<T>): Promise<Fetched<T>> {
  return call.services.get(jupiter(call.services.settings), request, call);
}
