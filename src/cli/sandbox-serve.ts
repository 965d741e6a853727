import { withWait } from "../core/deadline.ts";
import { Connections } from "../runtime/connections.ts";
import { LazySandbox } from "../runtime/lazy-sandbox.ts";
import { serveSandbox } from "../sandbox/serve/server.ts";
import { listProtocols } from "../tools/protocols.ts";
import type { Invocation } from "./command.ts";

export async function run({ configuration }: Invocation, { port }: { port: number }): Promise<void> {
  const { settings } = configuration();
  const sandbox: LazySandbox = new LazySandbox(settings, (wait) => connections.chainOn("mainnet", wait));
  const connections = new Connections({ ...settings, network: "sandbox" }, listProtocols(), sandbox);
  const answer = (body: string): Promise<string> =>
    withWait(settings.waitMs, undefined, (wait) => sandbox.answer(body, wait));
  try {
    // A file that cannot be opened is told of now, and not to each client.
    await answer('{"method":"getHealth"}');
    const stop = await serveSandbox(answer, port);
    const stopped = new Promise((resolve) => process.once("SIGINT", resolve).once("SIGTERM", resolve));
    console.log(`The sandbox is at http://127.0.0.1:${port} and ws://127.0.0.1:${port + 1}. Ctrl-C stops it.`);
    await stopped;
    stop();
  } finally {
    connections.close();
    await sandbox.close();
  }
}
