import { expect, test } from "vitest";
import { loadConfiguration } from "../../src/core/settings.ts";
import { runCommand } from "../support/clients.ts";
import { serveLoopback } from "../support/loopback.ts";
import { newAddress, openNode, SOL } from "../support/nodes.ts";
import { OFFLINE, testEnv } from "../support/purser.ts";

const [TRACE, PARENT] = ["0af7651916cd43dd8448eb211c80319c", "b7ad6b7169203331"];
const node = await openNode("sandbox");

async function startCollector() {
  const posts = [];
  const url = await serveLoopback(({ url, headers }, response, body) => {
    posts.push({ url, headers, body });
    response.end();
  });
  return { posts, settings: { OTEL_EXPORTER_OTLP_ENDPOINT: url } };
}

test("a payment is one trace of its steps and RPC requests, with no secret or argument", async () => {
  const { posts, settings } = await startCollector();
  const RPC_URL = `${node.url}/?api-key=key-of-the-node`;
  const purser = await node.start({ ...settings, RPC_URL, OTEL_EXPORTER_OTLP_PROTOCOL: "http/json" }, { spawn: true });
  const input = { to: newAddress(), amount: "1.234567", memo: "for the roof", idempotencyKey: "invoice-17" };
  const _meta = { traceparent: `00-${TRACE}-${PARENT}-01` };
  await purser.client.callTool({ name: "transfer", arguments: input, _meta });
  await purser.refusal("transfer", { to: input.to, amount: "7654.321" });
  await purser.close();

  const spans = posts.flatMap(({ body }) => JSON.parse(body).resourceSpans[0].scopeSpans[0].spans);
  const paid = new Map(spans.filter(({ traceId }) => traceId === TRACE).map((span) => [span.name, span]));
  const call = paid.get("tools/call transfer");
  expect(call).toMatchObject({ parentSpanId: PARENT, status: { code: 0 } });
  for (const step of ["plan", "simulate", "reserve", "sign", "journal", "send", "confirm"])
    expect(paid.get(`spend.${step}`), step).toMatchObject({ parentSpanId: call.spanId });
  expect(paid.get("rpc sendTransaction").parentSpanId).toBe(paid.get("spend.send").spanId);

  const failures = spans.filter(({ status }) => status.code === 2);
  expect(failures.map(({ attributes }) => attributes.at(-1).value.stringValue)).toEqual([
    "INSUFFICIENT_FUNDS",
    "tool_error",
  ]);
  const sent = posts.map(({ body }) => body).join();
  const secrets = [purser.env.SOLANA_PRIVATE_KEY, "key-of-the-node", node.url, purser.address, "7654.321"];
  for (const unsaid of [...secrets, ...Object.values(input)]) expect(sent).not.toContain(unsaid);
});

test("spans go as protobuf by default, with the given headers and service name, before a command ends", async () => {
  const { posts, settings } = await startCollector();
  const env = testEnv({ ...settings, OTEL_EXPORTER_OTLP_HEADERS: "x-team=a%20b", OTEL_SERVICE_NAME: "treasury" });
  expect((await runCommand(["call", "get_balance"], env)).code).toBe(0);
  expect(posts).toMatchObject([
    { url: "/v1/traces", headers: { "content-type": "application/x-protobuf", "x-team": "a b" } },
  ]);
  for (const text of ["treasury", "tools/call get_balance"]) expect(posts[0].body).toContain(text);
});

test.each([{ OTEL_SDK_DISABLED: "TRUE" }, { OTEL_TRACES_EXPORTER: "none" }, { OTEL_EXPORTER_OTLP_PROTOCOL: "grpc" }])(
  "with %j the server works and sends nothing",
  async (more) => {
    const { posts, settings } = await startCollector();
    const { code } = await runCommand(["call", "get_balance"], testEnv({ ...settings, ...more }));
    expect([code, posts]).toEqual([0, []]);
  },
);

test("tracing is off unless it is asked for", () => {
  expect(loadConfiguration({ env: testEnv({ OTEL_SERVICE_NAME: "treasury" }) }).settings.tracing).toBeUndefined();
});

test("a collector that is down does not stop a payment", async () => {
  const settings = {
    OTEL_EXPORTER_OTLP_ENDPOINT: OFFLINE,
    OTEL_BSP_SCHEDULE_DELAY: "1",
    OTEL_EXPORTER_OTLP_TIMEOUT: "300",
  };
  const [purser, to] = [await node.start(settings, { spawn: true }), newAddress()];
  await purser.call("get_balance");
  await expect.poll(purser.stderr, { timeout: 30_000 }).toContain("could not be exported");
  await purser.call("transfer", { to, amount: "1" });
  expect(await node.lamports(to)).toBe(SOL);
});
