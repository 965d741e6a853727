import { isLoopback } from "./networks.ts";
import { badSetting, type Variables } from "./variables.ts";

export interface OAuthSettings {
  /** As written, because a token must match it letter for letter. */
  issuer: string;
  audience: string;
  jwksUrl: string;
  /** The MCP endpoint as clients reach it. */
  resource: string;
}

export interface HttpSettings {
  oauth?: OAuthSettings;
  maxBodyBytes: number;
  maxSessions: number;
  /** For each caller. */
  requestsPerMinute: number;
  drainMs: number;
  logReads: boolean;
}

/** Where spans go. Judged only when tracing starts: these variables may be meant for another program. */
export interface Tracing {
  url: string;
  protocol: string;
  headers?: string;
  serviceName: string;
}

function required(variables: Variables, name: string): string {
  const remedy = "Set PURSER_OAUTH_ISSUER, PURSER_OAUTH_AUDIENCE and PURSER_OAUTH_JWKS_URL together.";
  return variables.text(name) ?? badSetting(name, "is not set", remedy);
}

/** Over plain HTTP, anyone on the way could swap the keys or take a token. */
function secure(name: string, text: string): string {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  const isSecure = url?.protocol === "https:" || (url?.protocol === "http:" && isLoopback(url.hostname));
  return isSecure ? text : badSetting(name, "is not a usable URL", "Start it with https://.");
}

function readOAuth(variables: Variables): OAuthSettings | undefined {
  if (!["ISSUER", "AUDIENCE", "JWKS_URL", "RESOURCE"].some((name) => variables.text(`PURSER_OAUTH_${name}`)))
    return undefined;
  const audience = required(variables, "PURSER_OAUTH_AUDIENCE");
  const resource = variables.text("PURSER_OAUTH_RESOURCE");
  return {
    issuer: secure("PURSER_OAUTH_ISSUER", required(variables, "PURSER_OAUTH_ISSUER")),
    audience,
    jwksUrl: secure("PURSER_OAUTH_JWKS_URL", required(variables, "PURSER_OAUTH_JWKS_URL")),
    resource: resource
      ? secure("PURSER_OAUTH_RESOURCE", resource)
      : secure("PURSER_OAUTH_RESOURCE is not set, and PURSER_OAUTH_AUDIENCE", audience),
  };
}

export function readHttpSettings(variables: Variables): HttpSettings {
  const whole = (name: string, least: number, most: number, otherwise: number): number =>
    Math.floor(variables.number(name, least, most) ?? otherwise);
  return {
    oauth: readOAuth(variables),
    maxBodyBytes: whole("PURSER_HTTP_MAX_BODY_BYTES", 1024, 2 ** 26, 2 ** 22),
    maxSessions: whole("PURSER_HTTP_MAX_SESSIONS", 1, 100_000, 1000),
    requestsPerMinute: whole("PURSER_HTTP_REQUESTS_PER_MINUTE", 1, 1_000_000_000, 6000),
    drainMs: (variables.number("PURSER_HTTP_DRAIN_SECONDS", 0, 3600) ?? 25) * 1000,
    logReads: variables.flag("PURSER_HTTP_LOG_READS") ?? false,
  };
}

/** Absent unless OpenTelemetry's standard variables name an endpoint or the OTLP exporter. */
export function readTracing(variables: Variables): Tracing | undefined {
  const otlp = (name: string): string | undefined =>
    variables.text(`OTEL_EXPORTER_OTLP_TRACES_${name}`) ?? variables.text(`OTEL_EXPORTER_OTLP_${name}`);
  const exporters = variables.list("OTEL_TRACES_EXPORTER")?.map((name) => name.toLowerCase());
  const isWanted = exporters ? exporters.includes("otlp") : !!otlp("ENDPOINT");
  if (!isWanted || variables.text("OTEL_SDK_DISABLED")?.toLowerCase() === "true") return undefined;
  const base = variables.text("OTEL_EXPORTER_OTLP_ENDPOINT") ?? "http://localhost:4318";
  return {
    url: variables.text("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT") ?? `${base.replace(/\/$/, "")}/v1/traces`,
    protocol: otlp("PROTOCOL")?.toLowerCase() ?? "http/protobuf",
    headers: otlp("HEADERS"),
    serviceName: variables.text("OTEL_SERVICE_NAME") ?? "purser",
  };
}
