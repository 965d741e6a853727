import { rmSync } from "node:fs";
import { join } from "node:path";
import { base58 } from "@scure/base";
import { formatSol } from "../../src/core/amounts.ts";
import { newAddress, SOL } from "../support/nodes.ts";
import { withJournal } from "../support/owner.ts";
import { startRelay } from "../support/relay.ts";
import { FAULTS } from "./faults.ts";

const LAMPORTS = 10_000_000n;
const COST = LAMPORTS + 5000n;
const MOST_TRIES = 30;
const PRELOAD = ["--import", new URL("./kill-at-step.js", import.meta.url).href];

/** One wallet, relay and server, paying as a host would: it repeats a call until the outcome is final. */
export class Lane {
  payments = [];
  restarts = 0;

  /** The daily limit has room for exactly `room` payments. */
  static async open(node, room, pick) {
    const lane = Object.assign(new Lane(), { node, pick, limit: BigInt(room) * COST, relay: await startRelay(node) });
    lane.purser = await node.start(
      { RPC_URL: lane.relay.url, PURSER_WAIT_SECONDS: "9" },
      { spawn: true, nodeArgs: PRELOAD },
    );
    lane.purser.setPolicy({ limits: { SOL: { perDay: formatSol(lane.limit) } }, overLimit: "refuse" });
    return lane;
  }

  async pay(fault) {
    const { relay, pick } = this;
    const payment = { fault, to: newAddress(), answers: [] };
    this.payments.push(payment);
    const input = { to: payment.to, amount: formatSol(LAMPORTS), idempotencyKey: pick([undefined, payment.to]) };
    const cancel = new AbortController();
    FAULTS[fault]({ relay, pick, cancel, home: this.purser.home });

    for (let signal = cancel.signal; payment.answers.length < MOST_TRIES; signal = undefined) {
      const answer = await this.call(input, signal);
      payment.answers.push({ ...answer, received: await this.node.lamports(payment.to) });
      relay.fault = undefined;
      rmSync(join(this.purser.home, "kill-at"), { force: true });
      if (answer.status === "confirmed" || answer.status === "POLICY_REFUSED") return;
    }
  }

  async call(input, signal) {
    try {
      const { structuredContent, content } = await this.purser.raw("transfer", input, { signal });
      return structuredContent ?? { status: content[0].text.split(":")[0] };
    } catch (error) {
      if (signal?.aborted) return { status: "cancelled" };
      if (!/Connection closed/.test(error.message)) throw error;
      const { env, wallet } = this.purser;
      this.purser = await this.node.start(env, { wallet, spawn: true, nodeArgs: PRELOAD });
      this.restarts++;
      return { status: "killed" };
    }
  }

  /** Compares every answer, and the journal, with the chain. Each list should be empty. */
  async audit() {
    const { node, purser, relay } = this;
    const found = { doublePayments: [], falseOutcomes: [], unfinished: [], disagreements: [], limitsPassed: [] };
    const hasLanded = async (signature) =>
      !!(await node.rpc("getSignatureStatuses", [signature], { searchTransactionHistory: true })).value[0];

    for (const { fault, to, answers } of this.payments) {
      const [received, last] = [await node.lamports(to), answers.at(-1).status];
      if (received > LAMPORTS) found.doublePayments.push(fault);
      if (last !== "confirmed" && last !== "POLICY_REFUSED") found.unfinished.push(`${fault}: ${last}`);
      if (last === "POLICY_REFUSED" && received > 0n) found.falseOutcomes.push(`${fault}: refused but paid`);
      for (const { status, signature, received: then } of answers) {
        const isFalse =
          status === "confirmed"
            ? then === 0n || !(await hasLanded(signature))
            : ["expired", "failed"].includes(status) && (await hasLanded(signature));
        if (isFalse) found.falseOutcomes.push(`${fault}: ${status}`);
      }
    }

    const entries = await withJournal(purser, (journal) => journal.entries(1e6));
    const recorded = new Map(
      entries.flatMap(({ transactions }) => transactions).map(({ signature, state }) => [signature, state]),
    );
    const sends = relay.requests.filter(({ method }) => method === "sendTransaction");
    const sent = sends.map(({ params }) => base58.encode(Buffer.from(params[0], "base64").subarray(1, 65)));
    for (const signature of new Set([...sent, ...recorded.keys()].filter(Boolean))) {
      const state = recorded.get(signature);
      if (state !== ((await hasLanded(signature)) ? "confirmed" : "expired"))
        found.disagreements.push(`${signature} is ${state}`);
    }

    const spent = 100n * SOL - (await node.lamports(purser.address));
    const [{ spentToday }] = (await purser.call("get_wallet")).limits;
    if (spentToday !== formatSol(spent)) found.disagreements.push(`${spentToday} counted, ${formatSol(spent)} spent`);
    if (spent > this.limit) found.limitsPassed.push(formatSol(spent));
    return found;
  }
}
