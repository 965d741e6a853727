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

export const readOnlyToken = (): PurserError =>
  new PurserError("FORBIDDEN", "This token may only read.", `Get one with the scope ${SPEND_SCOPE}.`);

/** A protocol server with only the tools that the caller's scopes allow. */
export function serverFor(purser: Purser, caller: AuthInfo | undefined): Server {
  if (maySpend(caller)) return purser.mcpServer();
  return protocolServer({
    ...purser,
    listings: purser.listings.filter((listing) => !listing.writes),
    call: async (name, ...rest) => (writes(purser, name) ? errorResult(readOnlyToken()) : purser.call(name, ...rest)),
  });
}
