import { z } from "zod";
import { PurserError } from "../../core/errors.ts";
import { figure, maybe } from "../../core/lenient.ts";
import type { Service, ServiceRequest } from "../../core/service-request.ts";
import type { Fetched, ServiceCall } from "../../core/services.ts";
import type { Settings } from "../../core/settings.ts";

export type Tier = "keyless" | "demo" | "pro";

const PUBLIC_URL = "https://api.coingecko.com/api/v3";
const GET_A_KEY = "set COINGECKO_DEMO_API_KEY (free) for a higher limit";
const TIERS: Record<Tier, Pick<Service, "baseUrl" | "perMinute" | "moreRequests">> = {
  keyless: { baseUrl: PUBLIC_URL, perMinute: 5, moreRequests: GET_A_KEY },
  demo: { baseUrl: PUBLIC_URL, perMinute: 30, moreRequests: "use a paid key in COINGECKO_PRO_API_KEY" },
  pro: { baseUrl: "https://pro-api.coingecko.com/api/v3", perMinute: 250 },
};
const CODES = { keyMissing: 10002, notInPlan: 10005, proKeyAsDemo: 10010, demoKeyAsPro: 10011 };

/** The three shapes in which CoinGecko and GeckoTerminal report an error. */
const errorBody = maybe(
  z.object({
    error_code: figure,
    error: maybe(z.string()),
    status: maybe(z.object({ error_code: figure, error_message: maybe(z.string()) })),
    errors: maybe(z.array(z.object({ title: z.string() }))),
  }),
);

export function tierOf({ apiKeys }: Settings): Tier {
  if (apiKeys.coingeckoPro) return "pro";
  return apiKeys.coingeckoDemo ? "demo" : "keyless";
}

function reason(body: unknown): string | undefined {
  const error = errorBody.parse(body);
  return error?.status?.error_message ?? error?.errors?.[0]?.title ?? error?.error ?? undefined;
}

function wrongVariable(is: string, isIn: string): PurserError {
  const [right, wrong] = [is, isIn].map((tier) => `COINGECKO_${tier.toUpperCase()}_API_KEY`);
  const problem = `CoinGecko says that the key in ${wrong} is a ${is} key.`;
  return new PurserError("INVALID_SETTING", problem, `Move it to ${right}, and unset ${wrong}.`);
}

function refusal(tier: Tier, status: number, body: unknown): PurserError | undefined {
  const error = errorBody.parse(body);
  const code = error?.status?.error_code ?? error?.error_code;
  if (code === CODES.demoKeyAsPro) return wrongVariable("Demo", "Pro");
  if (code === CODES.proKeyAsDemo) return wrongVariable("Pro", "Demo");
  if (code === CODES.notInPlan) {
    const remedy = "Set COINGECKO_PRO_API_KEY to the key of a plan that includes it.";
    return new PurserError("UNSUPPORTED", "CoinGecko keeps this data for a higher plan.", remedy);
  }
  if (code !== CODES.keyMissing && status !== 401) return undefined;
  if (tier === "keyless")
    return new PurserError("INVALID_SETTING", "CoinGecko wants a key for this.", "Set COINGECKO_DEMO_API_KEY (free).");
  const problem = `CoinGecko does not accept the key in COINGECKO_${tier.toUpperCase()}_API_KEY.`;
  const remedy = "Check it: a free key goes in COINGECKO_DEMO_API_KEY, a paid one in COINGECKO_PRO_API_KEY.";
  return new PurserError("INVALID_SETTING", problem, remedy);
}

function coingecko(settings: Settings): Service {
  const tier = tierOf(settings);
  const key = settings.apiKeys.coingeckoPro ?? settings.apiKeys.coingeckoDemo;
  return {
    name: "CoinGecko",
    moreRequests: TIERS[tier].moreRequests,
    baseUrl: settings.baseUrls.coingecko ?? TIERS[tier].baseUrl,
    perMinute: settings.callsPerMinute.coingecko ?? TIERS[tier].perMinute,
    headers: key ? { [`x-cg-${tier}-api-key`]: key } : undefined,
    reason,
    refusal: (status, body) => refusal(tier, status, body),
  };
}

/** Without a key, CoinGecko serves its on-chain data as GeckoTerminal. */
export function onchainService(settings: Settings): Service {
  const keyed = coingecko(settings);
  if (tierOf(settings) !== "keyless") return { ...keyed, baseUrl: `${keyed.baseUrl}/onchain` };
  return {
    ...keyed,
    name: "GeckoTerminal",
    baseUrl: settings.baseUrls.geckoterminal ?? "https://api.geckoterminal.com/api/v2",
    perMinute: settings.callsPerMinute.coingecko ?? 10,
  };
}

/** `freshMs` is the paid plans' figure; the free tiers refresh once a minute. */
export function getOnchain<T>(call: ServiceCall, request: ServiceRequest<T>): Promise<Fetched<T>> {
  const { settings } = call.services;
  const freshMs = tierOf(settings) === "pro" ? request.freshMs : Math.max(request.freshMs, 60_000);
  return call.services.get(onchainService(settings), { ...request, freshMs }, call);
}

export function getMarket<T>(call: ServiceCall, request: ServiceRequest<T>): Promise<Fetched<T>> {
  return call.services.get(coingecko(call.services.settings), request, call);
}

/** Words a 404 on a path that names a pool. */
export function unknownPool(pool: string, remedy: string): (status: number, body: unknown) => PurserError | undefined {
  return (status, body) =>
    status === 404 && body !== undefined
      ? new PurserError("NOT_FOUND", `CoinGecko knows no pool ${pool} on mainnet.`, remedy)
      : undefined;
}
