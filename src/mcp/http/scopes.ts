import type { AuthInfo, Server } from "@modelcontextprotocol/server";
import { PurserError } from "../../core/errors.ts";
import { protocolServer } from "../protocol-server.ts";
import type { Purser } from "../purser.ts";
import { errorResult } from "../word-error.ts";

const SPEND_SCOPE = "purser:spend";
export const SCOPES = ["purser:read", SPEND_SCOPE];

/** There is no caller only where the server authenticates nobody. */
export const maySpend = (caller: AuthInfo | undefined): boolean => caller?.scopes.includes(SPEND_SCOPE) ?? true;

export const writes = ({ allListings }: Purser, name: unknown): boolean =>
  allListings.some((listing) => listing.writes && listing.tool.name === name);

const SCOPE_REMEDY = `Get one with the scope ${SPEND_SCOPE}.`;

export const readOnlyToken = (): PurserError => new PurserError("FORBIDDEN", "This token may only read.", SCOPE_REMEDY);

/** A protocol server with only the tools that the caller's scopes allow. */
export function serverFor(purser: Purser, caller: AuthInfo | undefined): Server {
  if (maySpend(caller)) return protocolServer(purser);
  const scopeRefusal = { cause: "this token may only read", remedy: SCOPE_REMEDY };
  return protocolServer({
    settings: purser.settings,
    get listings() {
      return purser.tools.listings(true);
    },
    call: async (name, given, asker) =>
      writes(purser, name) ? errorResult(readOnlyToken()) : purser.call(name, given, { ...asker, scopeRefusal }),
  });
}
