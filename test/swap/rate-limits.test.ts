import { expect, test } from "vitest";
import { withWait } from "../../src/core/deadline.ts";
import { Services } from "../../src/core/services.ts";
import { loadConfiguration } from "../../src/core/settings.ts";
import { getJupiterPrices } from "../../src/tools/jupiter/prices.ts";
import { searchTokens } from "../../src/tools/jupiter/tokens.ts";
import { serveLoopback } from "../support/loopback.ts";
import { newAddress } from "../support/nodes.ts";
import { testEnv } from "../support/purser.ts";

const quota = (current, remaining) => ({
  "x-ratelimit-current": current,
  "x-ratelimit-remaining": remaining,
  "x-ratelimit-reset": Math.floor(Date.now() / 1000) + 50,
});

/** A Jupiter whose price endpoint answers with this status and these headers. Each call may wait 20 s. */
async function jupiterWith(status, headers, env = {}) {
  const paths = [];
  const url = await serveLoopback((request, response) => {
    paths.push(request.url.split("?")[0]);
    if (request.url.startsWith("/price")) response.writeHead(status, headers).end("{}");
    else response.end("[]");
  });
  const services = new Services(loadConfiguration({ env: testEnv({ JUPITER_BASE_URL: url, ...env }) }).settings);
  const outcome = (ask) =>
    withWait(20_000, undefined, (wait) => ask({ ...wait, services })).then(
      () => "answered",
      ({ code, remedy }) => `${code}: ${remedy}`,
    );
  return {
    paths,
    price: () => outcome((call) => getJupiterPrices(call, [newAddress()])),
    search: () => outcome((call) => searchTokens(call, newAddress())),
  };
}

const RESTING = /^RATE_LIMITED: Try again in [345]\d s/;

test("a 429 that is not about the shared budget rests only its endpoint", async () => {
  const { price, search, paths } = await jupiterWith(429, { "retry-after": "50", ...quota(1, 4) });
  expect(await price()).toMatch(RESTING);
  expect(await search()).toBe("answered");
  expect(await price()).toMatch(RESTING);
  expect(paths).toEqual(["/price/v3", "/tokens/v2/search"]);
});

test.each([
  [200, 0],
  [429, -1],
])("a %s with %s requests left rests every endpoint until the reset", async (status, remaining) => {
  const { price, search, paths } = await jupiterWith(status, quota(5 - remaining, remaining));
  expect(await price()).toMatch(status === 200 ? "answered" : RESTING);
  expect(await search()).toMatch(RESTING);
  expect(paths).toEqual(["/price/v3"]);
});

test.each([
  [{}, 31],
  [{ JUPITER_CALLS_PER_MINUTE: "3" }, 3],
])("a larger budget in the headers is used, unless one is set: %o", async (env, answered) => {
  const { price, paths } = await jupiterWith(200, quota(1, 599), env);
  for (let count = 0; count < 31; count++) await price();
  expect(paths).toHaveLength(answered);
});
