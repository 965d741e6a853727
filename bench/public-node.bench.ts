import { SystemProgram } from "@solana/web3.js";
import { vi } from "vitest";
import { newAddress, openNode, SOL } from "../test/support/nodes.ts";
import { withPublicLimits } from "../test/support/public-limits.ts";
import { newHome } from "../test/support/purser.ts";
import { startRelay } from "../test/support/relay.ts";
import { benchmark, millisecondsOf } from "./support/figures.ts";

const TRANSACTIONS = 25;

benchmark("public-node: a payment beside a history read, under the public mainnet node's limits", async (record) => {
  const node = await openNode("sandbox");
  const busy = node.newWallet();
  for (let paid = 0; paid < TRANSACTIONS; paid++)
    await node.send(
      [SystemProgram.transfer({ fromPubkey: busy.publicKey, toPubkey: newAddress(), lamports: SOL })],
      [busy],
    );
  const relay = await startRelay(node);
  const settings = { RPC_URL: relay.url, RPC_PUBLIC_LIMITS: "true", PURSER_HOME: newHome() };
  const purser = await node.start(settings, { spawn: true });
  const refused = withPublicLimits(relay);
  const pay = () => purser.call("transfer", { to: newAddress(), amount: "1" });
  const read = () => purser.call("get_activity", { address: String(busy.publicKey), limit: TRANSACTIONS });

  await pay();
  const alone = await millisecondsOf(pay);
  const reading = read();
  await vi.waitUntil(() => relay.count("getTransaction") >= 10, { timeout: 10_000 });
  const beside = await millisecondsOf(pay);
  await reading;
  const detail = `${Math.round(beside)} ms, against ${Math.round(alone)} alone`;
  record("Added to a payment, from call to confirmation", beside - alone, { unit: "ms", atMost: 1000, detail });
  const before = relay.count("getTransaction");
  await read();
  record("Transactions read by a second get_activity", relay.count("getTransaction") - before, { atMost: 0 });
  record("Requests refused with 429", refused.length, { atMost: 0 });
});
