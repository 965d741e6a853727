import { expect, test } from "vitest";
import { parse } from "yaml";
import { discoveryActions } from "../../src/actions/discovery/index.ts";
import { EXAMPLE } from "../../src/actions/examples.ts";
import { marketActions } from "../../src/actions/market/index.ts";
import { INTERVALS } from "../../src/tools/coingecko/candles.ts";
import { PERIODS } from "../../src/tools/coingecko/markets.ts";
import { POOL, startMarket } from "../market/stand-in.ts";
import { runExamples } from "../support/purser.ts";
import { GARY, RECORDED, read, recordedNode } from "./market-samples.ts";

const FORMS = { integer: /^\d+$/, number: /^[\d.]+$/, boolean: /^(true|false)$/ };

/** Fails unless the spec has the path, every parameter is its own and well formed, and none required is missing. */
function expectInSpec(spec, path, query) {
  const fits = (template) => new RegExp(`^${template.replace(/\{(\w+)\}/g, "(?<$1>[^/]+)")}$`).exec(path);
  const template = spec.paths[path] ? path : Object.keys(spec.paths).find(fits);
  expect(template, path).toBeDefined();
  const parameters = spec.paths[template].get.parameters ?? [];
  const sent = { ...fits(template).groups, ...query };
  const names = parameters.map(({ name }) => name);
  expect(names, path).toEqual(expect.arrayContaining(Object.keys(sent)));
  for (const { name, required, schema, description } of parameters) {
    if (!required && !(name in sent)) continue;
    expect(sent[name], `${path} ${name}`).toMatch(FORMS[schema.type] ?? /./);
    if (schema.enum) expect(schema.enum).toContain(sent[name]);
    if (name === "aggregate") expect(description).toMatch(new RegExp(`\\(${sent.timeframe}\\):.*\`${sent[name]}\``));
    if (name === "price_change_percentage") expect(description).toContain(`\`${sent[name]}\``);
  }
}

function expectAtJupiter(path, query) {
  const spec = parse(read(`specs/jupiter-${path.startsWith("/price") ? "price-v3" : "tokens-v2"}.yaml`));
  expectInSpec(spec, `https://api.jup.ag${path}`.replace(spec.servers[0].url, ""), query);
}

/** RugCheck and DexScreener publish no spec, so their paths are compared with the documented ones. */
function expectDocumented(path, query) {
  expect(read("others.md").replace("{up to 30 mints}", "{mint}")).toContain(`${path.replace(/\w{32,}/, "{mint}")}\``);
  expect(query).toEqual({});
}

test.each([
  ["keyless", "demo", {}],
  ["Demo", "demo", { COINGECKO_DEMO_API_KEY: "CG-a-test-key", JUPITER_API_KEY: "a-test-key" }],
  ["Pro", "pro", { COINGECKO_PRO_API_KEY: "CG-a-test-key" }],
])("every %s request agrees with its spec", async (tier, specName, keys) => {
  const settings = { ...keys, COINGECKO_CALLS_PER_MINUTE: "999", RPC_URL: await recordedNode() };
  const market = await startMarket(RECORDED, settings);
  const names = [...marketActions, ...discoveryActions]
    .map(({ name }) => name)
    .filter((name) => name !== "get_news" || tier === "Pro");
  await runExamples(market, names, { [EXAMPLE.mint]: "USDC" });
  await market.call("get_pool_trades", { poolAddress: POOL, token: GARY, minVolumeUsd: 0.5 });
  for (const interval of INTERVALS) await market.call("get_price_history", { address: "SOL", interval });
  for (const duration of PERIODS) await market.call("get_top_movers", { duration });
  await market.call("get_boosted_tokens", { list: "latest" });
  market.routes.pools = { data: [] };
  await market.call("check_token", { token: "PYUSD" });

  const coingecko = JSON.parse(read(`specs/coingecko-${specName}.json`));
  const keyHeaders = tier === "keyless" ? [] : [coingecko.components.securitySchemes.headerAuth.name];
  const checks = {
    coingecko: (path, query) => expectInSpec(coingecko, path, query),
    ...(tier === "keyless" && { geckoterminal: (path, query) => expectInSpec(coingecko, `/onchain${path}`, query) }),
    jupiter: expectAtJupiter,
    rugcheck: expectDocumented,
    dexscreener: expectDocumented,
  };
  const asked = market.requests.map(({ path: whole, query, headers }) => {
    const [, service, path] = /^\/(\w+)(.*)$/.exec(whole);
    const sentKeys = Object.keys(headers).filter((name) => name.startsWith("x-cg"));
    expect(sentKeys).toEqual(service === "coingecko" ? keyHeaders : []);
    expect("x-api-key" in headers).toBe(service === "jupiter" && tier === "Demo");
    checks[service](path, query);
    return service;
  });
  expect(new Set(asked)).toEqual(new Set(Object.keys(checks)));
});
