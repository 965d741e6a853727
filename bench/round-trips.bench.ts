import { setTimeout as sleep } from "node:timers/promises";
import { createMint } from "../test/support/mints.ts";
import { NODES, newAddress, openNode } from "../test/support/nodes.ts";
import { startRelay } from "../test/support/relay.ts";
import { benchmark } from "./support/figures.ts";

/** A person's next request comes after a pause, in which anything kept only briefly has lapsed. */
const PAUSE_MS = 11_000;

benchmark("round-trips: requests to the node that wait for an earlier reply, warm", async (record) => {
  const node = await openNode(NODES.at(-1));
  const relay = await startRelay(node);
  const purser = await node.start({ RPC_URL: relay.url }, { spawn: true });
  const mint = await createMint(node, purser.wallet);
  await mint.give(purser.address, 1_000_000_000n);

  const pay = (token) => () => purser.call("transfer", { to: newAddress(), amount: "1", token });
  const cases = [
    ["SOL balance", 1, () => purser.call("get_balance")],
    ["Before a SOL send", 2, pay("SOL")],
    ["Before a token send that opens an account", 3, pay(mint.address)],
  ];
  for (const [, , work] of cases) await work();
  for (const [label, atMost, work] of cases) {
    if (atMost > 1) await sleep(PAUSE_MS);
    const first = relay.requests.length;
    const trips = await relay.roundTrips(work, "sendTransaction");
    const methods = relay.requests.slice(first).map(({ method }) => method);
    const requests = methods.includes("sendTransaction") ? methods.indexOf("sendTransaction") : methods.length;
    record(label, trips, { atMost, detail: `requests: ${requests}` });
  }
});
