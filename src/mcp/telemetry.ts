import { AsyncLocalStorage } from "node:async_hooks";
import type { CallToolResult } from "@modelcontextprotocol/server";
import { type Context, ROOT_CONTEXT, type Span, SpanKind, SpanStatusCode, trace } from "@opentelemetry/api";
import { parseKeyPairsIntoRecord, parseTraceParent, setGlobalErrorHandler } from "@opentelemetry/core";
import { OTLPTraceExporter as JsonExporter } from "@opentelemetry/exporter-trace-otlp-http";
import { OTLPTraceExporter as ProtobufExporter } from "@opentelemetry/exporter-trace-otlp-proto";
import { defaultResource, detectResources, envDetector, resourceFromAttributes } from "@opentelemetry/resources";
import { BasicTracerProvider, BatchSpanProcessor } from "@opentelemetry/sdk-trace-base";
import { within, withWait } from "../core/deadline.ts";
import { PurserError } from "../core/errors.ts";
import { log } from "../core/log.ts";
import { VERSION } from "../core/package.ts";
import type { Tracing } from "../core/team-settings.ts";
import { channel, type Traced } from "../core/trace.ts";
import { QuestionRaised } from "../spend/caller.ts";

const FLUSH_MS = 2000;
const EXPORTERS = new Map([
  ["http/protobuf", ProtobufExporter],
  ["http/json", JsonExporter],
]);

type Ended = Traced & { error?: unknown; result?: unknown };

function providerOf({ url, protocol, headers, serviceName }: Tracing): BasicTracerProvider | undefined {
  const Exporter = EXPORTERS.get(protocol);
  if (!Exporter || !/^https?:\/\//i.test(url) || !URL.canParse(url)) return undefined;
  return new BasicTracerProvider({
    resource: defaultResource()
      .merge(resourceFromAttributes({ "service.name": serviceName, "service.version": VERSION }))
      .merge(detectResources({ detectors: [envDetector] })),
    spanProcessors: [new BatchSpanProcessor(new Exporter({ url, headers: parseKeyPairsIntoRecord(headers) }))],
  });
}

function kindOf({ name }: Traced): SpanKind {
  if (name.startsWith("tools/call ")) return SpanKind.SERVER;
  return name.startsWith("rpc ") ? SpanKind.CLIENT : SpanKind.INTERNAL;
}

/** A code, and never a message: messages quote arguments. */
function failureOf(work: Ended): string | undefined {
  const { error, result } = work;
  if (error instanceof PurserError) return error.code;
  if (error && !(error instanceof QuestionRaised)) return "_OTHER";
  return kindOf(work) === SpanKind.SERVER && (result as CallToolResult | undefined)?.isError ? "tool_error" : undefined;
}

/** Turns what `traced` reports into spans. Returns the function that sends the last of them and stops. */
export function exportSpans(tracing: Tracing): (() => Promise<void>) | undefined {
  const provider = providerOf(tracing);
  if (!provider)
    return void log.warn("no spans are exported: OTLP needs an http(s) endpoint, and http/protobuf or http/json");
  setGlobalErrorHandler(() => log.warn("spans could not be exported"));
  const tracer = provider.getTracer("purser", VERSION);
  const current = new AsyncLocalStorage<Context>();
  const spans = new WeakMap<Traced, Span>();

  function begin(work: Traced): Context {
    const remote = work.traceparent && parseTraceParent(work.traceparent);
    const parent = remote
      ? trace.setSpanContext(ROOT_CONTEXT, { ...remote, isRemote: true })
      : (current.getStore() ?? ROOT_CONTEXT);
    const span = tracer.startSpan(work.name, { kind: kindOf(work), attributes: work.attributes }, parent);
    spans.set(work, span);
    return trace.setSpan(parent, span);
  }

  function end(message: unknown): void {
    const [span, failure] = [spans.get(message as Ended), failureOf(message as Ended)];
    if (failure) span?.setAttribute("error.type", failure).setStatus({ code: SpanStatusCode.ERROR });
    span?.end();
    spans.delete(message as Ended);
  }

  channel.start.bindStore(current, begin);
  for (const edge of [channel.error, channel.asyncEnd]) edge.subscribe(end);
  return async () => {
    channel.start.unbindStore(current);
    for (const edge of [channel.error, channel.asyncEnd]) edge.unsubscribe(end);
    await withWait(FLUSH_MS, undefined, (wait) => within(provider.shutdown(), wait)).catch(() => {});
  };
}
