const WINDOW_MS = 10_000;
const IN_ALL = 100;
/** As the public mainnet endpoint states them. Any other method has 40. */
const BY_METHOD = { getTransaction: 10, getSignaturesForAddress: 10, getTokenAccountsByOwner: 10 };

/** Makes a relay count and refuse requests as the public mainnet endpoint does. Gives the methods that it refused. */
export function withPublicLimits(relay, { windowMs = WINDOW_MS } = {}) {
  const [refused, served] = [[], []];
  relay.fault = async ({ method, forward }) => {
    const recent = served.filter(({ at }) => at > performance.now() - windowMs);
    const limit = BY_METHOD[method] ?? 40;
    const remaining = limit - recent.filter((request) => request.method === method).length - 1;
    const headers = { "x-ratelimit-method-limit": limit, "x-ratelimit-method-remaining": remaining };
    if (remaining >= 0 && recent.length < IN_ALL) {
      served.push({ method, at: performance.now() });
      return { ...(await forward()), headers };
    }
    refused.push(method);
    const error = { code: 429, message: "Too many requests for a specific RPC call" };
    return { status: 429, headers: { ...headers, "retry-after": WINDOW_MS / 1000 }, error };
  };
  return refused;
}
