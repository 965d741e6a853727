import { Ajv } from "ajv";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { withWait } from "../../src/core/deadline.ts";
import { TOKEN_PROGRAM } from "../../src/core/programs.ts";
import { Services } from "../../src/core/services.ts";
import { loadConfiguration } from "../../src/core/settings.ts";
import { getBuild } from "../../src/tools/jupiter/build.ts";
import { checkBuild } from "../../src/tools/jupiter/check-build.ts";
import { getQuote } from "../../src/tools/jupiter/quote.ts";
import { decodeRoute } from "../../src/tools/jupiter/route-instruction.ts";
import { associatedAddress } from "../../src/tools/token/token-accounts.ts";
import { serveLoopback } from "../support/loopback.ts";
import { HAS_SURFPOOL, SOL } from "../support/nodes.ts";
import { testEnv } from "../support/purser.ts";
import { openExchange, USDC, WSOL } from "../swap/stand-in.ts";
import { read, sample } from "./market-samples.ts";

async function answeredWith(reply, ask) {
  const url = await serveLoopback((_request, response) => response.end(JSON.stringify(reply)));
  const services = new Services(loadConfiguration({ env: testEnv({ JUPITER_BASE_URL: url }) }).settings);
  return withWait(30_000, undefined, (wait) => ask({ ...wait, services }));
}

test("the decoder agrees with the recorded /build, and accounts for all of it", async () => {
  const { wallet, build: reply } = sample("jupiter/swap-v2-build-partial");
  const [source, destination] = [USDC, WSOL].map((mint) => associatedAddress(wallet, mint, TOKEN_PROGRAM));
  const order = { inputMint: USDC, outputMint: WSOL, amount: BigInt(reply.inAmount), slippageBps: reply.slippageBps };
  const build = await answeredWith(reply, (call) => getBuild(call, order, { taker: wallet, wrapAndUnwrapSol: true }));
  expect(decodeRoute(build.route)).toEqual({
    ...order,
    expected: BigInt(reply.outAmount),
    platformFeeBps: 0,
    positiveSlippageBps: 0,
    user: wallet,
    source,
    destination,
  });
  expect(build.others).toHaveLength(2);
  expect(checkBuild(build, { ...order, wallet, source, destination })).toEqual([]);
});

test("a recorded order is read as a quote", async () => {
  const reply = sample("jupiter/ultra-order-insufficient-funds");
  const quote = await answeredWith(reply, (call) => getQuote(call, { ...reply, amount: BigInt(reply.inAmount) }));
  expect(quote).toEqual({
    expected: 16_239_400_280n,
    priceImpactPercent: 2.1957,
    venues: ["Pump.fun Amm"],
    feeBps: 10,
  });
});

test.skipIf(!HAS_SURFPOOL)("our requests and the stand-in's replies agree with the spec", async () => {
  const { paths, components } = parse(read("specs/jupiter-swap-v2.yaml"));
  // OpenAPI lets `nullable` stand beside a reference, and JSON Schema does not.
  const nullable = (_key, value) => {
    if (!value?.nullable || value.type) return value;
    const { nullable: _, ...schema } = value;
    return { anyOf: [schema, { type: "null" }] };
  };
  const expectValid = (schema, value, options) => {
    const ajv = new Ajv({ strict: false, ...options });
    ajv.validate(JSON.parse(JSON.stringify({ ...schema, components }), nullable), value);
    expect(ajv.errors).toBeNull();
  };

  const exchange = await openExchange();
  const purser = await exchange.start({ JUPITER_API_KEY: "a-test-key" });
  await exchange.offer(exchange.usdc, 1_000_000n);
  await purser.call("get_swap_quote", { from: "SOL", to: "USDC", amount: "1" });
  await purser.call("swap", { from: "SOL", to: "USDC", amount: "1" });
  await exchange.offer(exchange.sol, SOL, { shared: true });
  await purser.call("swap", { from: "USDC", to: "WSOL", amount: "1" });
  expect(exchange.requests).toHaveLength(3);

  for (const [index, { path, query, headers }] of exchange.requests.entries()) {
    const operation = paths[path.replace("/swap/v2", "")].get;
    const parameters = operation.parameters.map((one) => components.parameters[one.$ref?.split("/").at(-1)] ?? one);
    const properties = Object.fromEntries(parameters.map(({ name, schema }) => [name, schema]));
    const required = parameters.filter((one) => one.required).map(({ name }) => name);
    expectValid({ properties, required, additionalProperties: false }, query, { coerceTypes: true });
    expect(headers[components.securitySchemes.ApiKeyAuth.name]).toBe("a-test-key");
    const { schema } = operation.responses[200].content["application/json"];
    expectValid({ ...schema, additionalProperties: false }, exchange.replies[index].body);
  }
});
