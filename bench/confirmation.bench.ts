import { setTimeout as sleep } from "node:timers/promises";
import { base58 } from "@scure/base";
import { expect } from "vitest";
import { createMint } from "../test/support/mints.ts";
import { newAddress, openNode } from "../test/support/nodes.ts";
import { startRelay } from "../test/support/relay.ts";
import { benchmark, median } from "./support/figures.ts";

const PAYMENTS = 50;
const ONE_WAY_MS = 25;
/** Not a divisor of the polling interval, so that confirmations fall in every part of it. */
const BETWEEN_CONFIRMATIONS_MS = 211;
/** If the last send has not come by then, the payments start to confirm without it. */
const LONGEST_HOLD_MS = 30_000;
const WINDOW_MS = 10_000;

/** Hides every status until all the payments are in flight, then confirms them one by one. */
function holdConfirmations(relay) {
  const held = { sent: [], arrivals: [], releaseAt: performance.now() + LONGEST_HOLD_MS, inFlight: 0 };
  held.confirmedAt = (signature) => {
    const turn = held.sent.findIndex((each) => each.signature === signature);
    return turn < 0 ? Infinity : Math.max(held.sent[turn].at, held.releaseAt + (turn + 1) * BETWEEN_CONFIRMATIONS_MS);
  };

  function noteSend(wire, at) {
    const signature = base58.encode(Buffer.from(wire, "base64").subarray(1, 65));
    if (held.confirmedAt(signature) === Infinity) held.sent.push({ signature, at });
    if (at < held.releaseAt) held.inFlight = held.sent.length;
    if (held.sent.length === PAYMENTS) held.releaseAt = Math.min(held.releaseAt, at);
  }

  function hide(signatures, { text }, at) {
    const { context, value } = JSON.parse(text).result;
    const shown = value.map((status, index) => (held.confirmedAt(signatures[index]) <= at ? status : null));
    return { result: { context, value: shown } };
  }

  relay.fault = async ({ method, params, forward }) => {
    await sleep(ONE_WAY_MS);
    const at = performance.now();
    held.arrivals.push({ method, at });
    if (method === "sendTransaction") noteSend(params[0], at);
    const reply = await forward();
    await sleep(ONE_WAY_MS);
    return method === "getSignatureStatuses" ? hide(params[0], reply, at) : reply;
  };
  return held;
}

function busiestWindow(arrivals) {
  const from = (start) => arrivals.filter(({ at }) => at >= start.at && at < start.at + WINDOW_MS).length;
  return Math.max(...arrivals.map(from));
}

function recordLimits(record, arrivals) {
  const methods = [...new Set(arrivals.map(({ method }) => method))];
  const counts = methods.map((name) => busiestWindow(arrivals.filter(({ method }) => method === name)));
  const most = Math.max(...counts);
  record("Most requests in any 10 s", busiestWindow(arrivals), { atMost: 100, detail: `${arrivals.length} in all` });
  record("Most of one method in any 10 s", most, { atMost: 40, detail: methods[counts.indexOf(most)] });
}

/** Each gives the payments' arguments. */
const CASES = {
  "of SOL": async () => newAddresses().map((to) => ({ to })),
  "of a token": (node, purser) => tokenPayments(node, purser, { hasAccount: true }),
  "of a token that each open an account": (node, purser) => tokenPayments(node, purser, { hasAccount: false }),
};

const newAddresses = () => Array.from({ length: PAYMENTS }, newAddress);

async function tokenPayments(node, purser, { hasAccount }) {
  const [mint, recipients] = [await createMint(node, purser.wallet), newAddresses()];
  for (const owner of [purser.address, ...(hasAccount ? recipients : [])]) await mint.give(owner, 1_000_000n);
  return recipients.map((to) => ({ to, token: mint.address }));
}

for (const [kind, paymentsOn] of Object.entries(CASES)) {
  benchmark(`confirmation: ${PAYMENTS} payments ${kind}, all asked for at once`, async (record) => {
    const node = await openNode("sandbox");
    const relay = await startRelay(node);
    const purser = await node.start({ RPC_URL: relay.url, RPC_PUBLIC_LIMITS: "true" }, { spawn: true });
    const payments = await paymentsOn(node, purser);

    const [held, start] = [holdConfirmations(relay), performance.now()];
    async function pay(payment) {
      const { status, signature } = await purser.call("transfer", { ...payment, amount: "0.01" });
      expect(status).toBe("confirmed");
      return performance.now() - held.confirmedAt(signature);
    }
    const lags = await Promise.all(payments.map(pay));

    const lastSent = `the last sent after ${((held.sent.at(-1).at - start) / 1000).toFixed(1)} s`;
    record("In flight together", held.inFlight, { atLeast: PAYMENTS, detail: lastSent });
    const detail = `median ${median(lags).toFixed(0)}`;
    record("Slowest answer after its confirmation", Math.max(...lags), { unit: "ms", atMost: 400, detail });
    recordLimits(record, held.arrivals);
  });
}
