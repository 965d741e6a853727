import {
  CLIENT_CAPABILITIES_META_KEY,
  type ClientCapabilities,
  type Server,
  type ServerContext,
} from "@modelcontextprotocol/server";
import { redact } from "../core/secrets.ts";
import type { Settings } from "../core/settings.ts";
import type { ApprovalHost, Caller, Progress } from "../spend/caller.ts";
import { repeatingHost, waitingHost } from "./elicitation.ts";
import { showsViews } from "./views.ts";

const FIRST_STATELESS_VERSION = "2026-07-28";

/** An empty elicitation capability means forms. */
function showsForms(capabilities: ClientCapabilities | undefined): boolean {
  const modes = capabilities?.elicitation;
  return modes !== undefined && (modes.form !== undefined || modes.url === undefined);
}

const isStateless = (server: Server): boolean =>
  (server.getNegotiatedProtocolVersion() ?? "") >= FIRST_STATELESS_VERSION;

/** Declared once for a session, or with every request where there is none. */
export function capabilitiesOf(server: Server, { mcpReq }: ServerContext): ClientCapabilities | undefined {
  return isStateless(server)
    ? Reflect.get(mcpReq.envelope ?? {}, CLIENT_CAPABILITIES_META_KEY)
    : server.getClientCapabilities();
}

function hostOf(server: Server, context: ServerContext): ApprovalHost | undefined {
  if (!showsForms(capabilitiesOf(server, context))) return undefined;
  return isStateless(server) ? repeatingHost(context) : waitingHost(context);
}

/** The protocol's number must rise with every notice, so it counts notices and the message carries "3 of 20". */
function progressOf({ mcpReq }: ServerContext): Progress | undefined {
  const progressToken = mcpReq._meta?.progressToken;
  if (progressToken === undefined) return undefined;
  let progress = 0;
  return (text, done, total) => {
    const message = redact(done !== undefined && total !== undefined ? `${text} (${done} of ${total})` : text);
    const params = { progressToken, progress: ++progress, message };
    // A caller that has gone away must not fail the work.
    mcpReq.notify({ method: "notifications/progress", params }).catch(() => {});
  };
}

export function callerOf(server: Server, context: ServerContext, { approval }: Settings): Caller {
  const traceparent = context.mcpReq._meta?.traceparent ?? context.http?.req?.headers.get("traceparent");
  return {
    traceparent: typeof traceparent === "string" ? traceparent : undefined,
    id: context.http?.authInfo?.clientId,
    signal: context.mcpReq.signal,
    progress: progressOf(context),
    host: approval === "page" ? undefined : hostOf(server, context),
    showsViews: showsViews(capabilitiesOf(server, context)),
  };
}
