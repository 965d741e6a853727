import { rmSync } from "node:fs";
import { join } from "node:path";
import { formatAmount, formatSol } from "../../src/core/amounts.ts";
import { csvOf, newRows } from "../payments/batch-support.ts";
import { createMint } from "../support/mints.ts";
import { startRelay } from "../support/relay.ts";
import { FAULTS, isKill } from "./faults.ts";

const DECIMALS = 6;
const [FEE, ROWS_PER_TRANSACTION, TOKEN_ACCOUNT_BYTES] = [5000n, 62, 165];
export const TOKENS_HELD = 10n ** 15n;
const MOST_TRIES = 30;
const TRIES_FOR_A_KILL = 4;
const SPAWNING = { spawn: true, nodeArgs: ["--import", new URL("./fault-at-step.js", import.meta.url).href] };
const HELD_BACK = /would do again|already paid|still paying/;
export const formatToken = (units) => formatAmount(units, DECIMALS);
export const isOver = ({ status }) => status === "confirmed" || status === "over the limit";

/** One wallet, relay and server, paying as a host would: it tries a payment again until the outcome is final. */
export class Lane {
  payments = [];
  limits = { SOL: 0n, token: 0n };

  /** The daily limits have room for exactly the rounds that are not marked `isOverLimit`. */
  static async open(node, rounds, pick) {
    // Only a public cluster's clock is trusted over the machine's.
    const [wallet, relay] = [node.newWallet(), await startRelay(node, { cluster: "devnet" })];
    const issuer = node.newWallet();
    const mint = await createMint(node, issuer, { decimals: DECIMALS });
    await mint.give(wallet.publicKey, TOKENS_HELD);
    const lane = Object.assign(new Lane(), { node, pick, relay, mint });
    lane.rounds = rounds.map(({ fault, calls, isOverLimit }) =>
      calls.map((call) => ({ ...call, fault, isOverLimit, rows: newRows(call.rows), answers: [] })),
    );
    lane.payments = lane.rounds.flat();
    const rent = await node.rent(TOKEN_ACCOUNT_BYTES);
    for (const { asset, rows } of lane.payments.filter(({ isOverLimit }) => !isOverLimit)) {
      for (const { units } of rows) lane.limits[asset] += units;
      lane.limits.SOL += FEE * BigInt(Math.ceil(rows.length / ROWS_PER_TRANSACTION));
      if (asset === "token") lane.limits.SOL += rent * BigInt(rows.length);
    }
    const settings = { RPC_URL: relay.url, PURSER_WAIT_SECONDS: "9", PURSER_TOOLSETS: "wallet,payments" };
    lane.purser = await node.start(settings, { wallet, ...SPAWNING });
    const limits = {
      SOL: { perDay: formatSol(lane.limits.SOL) },
      [mint.address]: { perDay: formatToken(lane.limits.token) },
    };
    // A retry after an expiry would bid a priority fee, and the limits are exact.
    lane.purser.setPolicy({ limits, maxFee: formatSol(FEE), overLimit: "refuse" });
    return lane;
  }

  async run() {
    for (const round of this.rounds) {
      const { relay, pick } = this;
      const [cancel, { home }] = [new AbortController(), this.purser];
      FAULTS[round[0].fault]({ relay, pick, cancel, home, calls: round.length, isOverLimit: round[0].isOverLimit });
      const callAll = (calls) => Promise.all(calls.map((one) => this.call(one, this.inputOf(one), cancel.signal)));
      await callAll(round);
      // On a busy machine, the calls may run out of time before the step at which the kill waits.
      for (let tries = 1; isKill(round[0].fault) && !this.isKilled && tries < TRIES_FOR_A_KILL; tries++)
        await callAll(round.filter(({ answers }) => !isOver(answers.at(-1))));
      relay.fault = undefined;
      rmSync(join(home, "fault.json"), { force: true });
      await this.restartIfKilled();
      await Promise.all(round.map((payment) => this.retry(payment)));
      if (round[0].fault.startsWith("clock")) process.kill(this.purser.pid, "SIGUSR2");
    }
  }

  inputOf({ tool, asset, rows, isKeyed }) {
    const [format, token] = asset === "SOL" ? [formatSol] : [formatToken, this.mint.address];
    const [{ to, units }] = rows;
    const what = tool === "transfer" ? { to, amount: format(units) } : { csv: csvOf(rows, format) };
    return { ...what, token, idempotencyKey: isKeyed ? to : undefined };
  }

  /** A caller that changes its call keeps to the change, and goes back to the other form whenever it is held back. */
  async retry(payment) {
    const first = this.inputOf(payment);
    const idempotencyKey = `${payment.rows[0].to} again`;
    const changed = {
      "same call": first,
      "new key": { ...first, idempotencyKey },
      "memo added": { ...first, memo: "again", idempotencyKey: first.idempotencyKey && idempotencyKey },
    }[payment.retry];
    const { answers } = payment;
    for (let input = changed; !isOver(answers.at(-1)) && answers.length < MOST_TRIES; ) {
      await this.call(payment, input);
      if (answers.at(-1).status === "held back") input = input === changed ? first : changed;
    }
  }

  async call(payment, input, signal) {
    const answer = await this.purser.raw(payment.tool, input, { signal }).then(
      ({ structuredContent, content: [{ text }] }) => {
        if (structuredContent) return structuredContent;
        if (HELD_BACK.test(text)) return { status: "held back" };
        return {
          status: /^POLICY_REFUSED.*over the limit/.test(text) ? "over the limit" : text.split(":")[0],
          error: text,
        };
      },
      (error) => {
        if (signal?.aborted) return { status: "cancelled" };
        if (!/Connection closed|Not connected/.test(error.message)) throw error;
        this.isKilled = true;
        return { status: "killed" };
      },
    );
    const { status, signature, error, paid = 0 } = answer;
    const isOutcome = ["confirmed", "expired", "failed"].includes(status);
    payment.answers.push({
      status,
      signature,
      error,
      paid,
      paidThen: isOutcome ? await this.timesPaid(payment) : undefined,
    });
  }

  async restartIfKilled() {
    if (!this.isKilled) return;
    const { env, wallet } = this.purser;
    this.purser = await this.node.start(env, { wallet, ...SPAWNING });
    this.isKilled = false;
  }

  /** How many times each row's amount has arrived, by the chain. */
  async timesPaid({ asset, rows }) {
    const addresses = rows.map(({ to }) => (asset === "SOL" ? to : this.mint.accountOf(to).toBase58()));
    const options = { encoding: "base64", commitment: "confirmed" };
    const { value } = await this.node.rpc("getMultipleAccounts", addresses, options);
    const held = (account) =>
      asset === "SOL" ? account.lamports : Buffer.from(account.data[0], "base64").readBigUInt64LE(64);
    return rows.map(({ units }, index) => (value[index] ? Number(held(value[index])) / Number(units) : 0));
  }
}
