import { formatSol } from "../../src/core/amounts.ts";
import { chunk } from "../../src/core/chunk.ts";
import { signatureOf } from "../payments/batch-support.ts";
import { SOL } from "../support/nodes.ts";
import { withJournal } from "../support/owner.ts";
import { formatToken, isOver, TOKENS_HELD } from "./lane.ts";

async function landedAmong(node, signatures) {
  const landed = new Set();
  for (const page of chunk(signatures, 200)) {
    const { value } = await node.rpc("getSignatureStatuses", page, { searchTransactionHistory: true });
    for (const [index, signature] of page.entries()) if (value[index] && !value[index].err) landed.add(signature);
  }
  return landed;
}

/** Compares every answer, the journal and the day's totals with the chain. Each list should be empty. */
export async function audit(lane) {
  const { node, purser, relay, mint } = lane;
  const found = { doublePayments: [], falseOutcomes: [], unfinished: [], disagreements: [], limitsPassed: [] };
  const [entries, indexed] = await withJournal(purser, async (journal) => {
    const all = await journal.entries(1e6);
    return [all, await journal.findPayments(all[0].operation, {})];
  });
  const recorded = new Map(
    entries.flatMap(({ transactions }) => transactions).map(({ signature, state }) => [signature, state]),
  );
  const sends = relay.requests.filter(({ method }) => method === "sendTransaction");
  const sent = sends.map(({ params }) => signatureOf(params[0]));
  const signatures = [...new Set([...sent, ...recorded.keys()].filter(Boolean))];
  const landed = await landedAmong(node, signatures);
  for (const signature of signatures) {
    const state = recorded.get(signature);
    if (state !== (landed.has(signature) ? "confirmed" : "expired"))
      found.disagreements.push(`${signature} is ${state}`);
  }

  for (const payment of lane.payments) {
    const { fault, tool, asset, retry, rows, answers, isOverLimit } = payment;
    const name = `${fault}, ${tool} of ${asset}, ${retry}: ${answers.map(({ status }) => status).join(" > ")}`;
    const [times, last] = [await lane.timesPaid(payment), answers.at(-1)];
    if (times.some((count) => count > 1)) found.doublePayments.push(name);
    if (!isOver(last) || (last.status === "over the limit" && !isOverLimit))
      found.unfinished.push([name, ...new Set(answers.flatMap(({ error }) => error ?? []))].join("\n"));
    const isFalse = ({ status, signature, paid, paidThen }) => {
      if (status === "confirmed") return paidThen.includes(0) || !landed.has(signature);
      // A list may end partly paid, and then says how many rows were.
      return paidThen && (paidThen.filter(Boolean).length !== paid || (paid === 0 && landed.has(signature)));
    };
    if (answers.some(isFalse) || (last.status === "over the limit" && times.some(Boolean)))
      found.falseOutcomes.push(name);
    if (rows.some(({ to }, index) => indexed.filter((one) => one.to === to).length !== times[index]))
      found.disagreements.push(`${name} is indexed wrongly`);
  }

  const spent = {
    SOL: 100n * SOL - (await node.lamports(purser.address)),
    token: TOKENS_HELD - (await node.tokens(purser.address, mint.address)),
  };
  const { limits } = await purser.call("get_wallet");
  for (const [asset, token, format] of [
    ["SOL", "SOL", formatSol],
    ["token", mint.address, formatToken],
  ]) {
    const { spentToday } = limits.find((limit) => limit.token === token);
    if (spentToday !== format(spent[asset]))
      found.disagreements.push(`${spentToday} ${asset} counted, ${format(spent[asset])} spent`);
    if (spent[asset] > lane.limits[asset]) found.limitsPassed.push(`${format(spent[asset])} ${asset}`);
  }
  return found;
}
