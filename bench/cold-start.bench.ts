import { setTimeout as sleep } from "node:timers/promises";
import { newAddress, openNode } from "../test/support/nodes.ts";
import { startRelay } from "../test/support/relay.ts";
import { benchmark } from "./support/figures.ts";

const CALLS = 200;
const ROUND_TRIP_MS = 50;

benchmark(`cold-start: ${CALLS} calls that arrive before the node is known`, async (record) => {
  const node = await openNode("sandbox");
  const relay = await startRelay(node);
  relay.fault = () => sleep(ROUND_TRIP_MS);
  const purser = await node.start({ RPC_URL: relay.url }, { spawn: true });
  await Promise.all(Array.from({ length: CALLS }, newAddress).map((owner) => purser.call("get_balance", { owner })));
  record("Genesis hash requests", relay.count("getGenesisHash"), { atMost: 1 });
});
