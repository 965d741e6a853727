import { withWait } from "../core/deadline.ts";
import { PurserError } from "../core/errors.ts";
import { log } from "../core/log.ts";
import { wordNearMiss } from "../core/near-miss.ts";
import { openPurser } from "../mcp/purser.ts";
import type { Invocation } from "./command.ts";

const HOUR_MS = 60 * 60 * 1000;

/** A server that no host talks to: it carries out orders and approvals, and follows what is pending. */
export async function run({ configuration }: Invocation): Promise<void> {
  const stopped = new Promise((resolve) => process.once("SIGINT", resolve).once("SIGTERM", resolve));
  const purser = await openPurser(configuration(), {}, { isServer: true });
  // A server's own timers leave it to the host to keep the process alive.
  const alive = setInterval(() => {}, HOUR_MS);
  try {
    const { settings } = purser;
    if (settings.nearMiss) throw new PurserError("INVALID_SETTING", ...wordNearMiss(settings.nearMiss));
    if (settings.readOnly)
      throw new PurserError("INVALID_SETTING", "A read-only server runs no orders.", "Unset PURSER_READ_ONLY.");
    const runtime = await purser.runtime();
    const wallet = await withWait(settings.waitMs, undefined, (wait) => runtime.context(wait, {}, () => {}).wallet());
    log.info({ wallet, network: settings.network }, "running orders");
    log.info({ signal: await stopped }, "stopping");
  } finally {
    clearInterval(alive);
    await purser.close();
  }
}
