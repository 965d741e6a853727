import { afterEach, describe, expect, test, vi } from "vitest";
import { RequestQueue } from "../../src/chain/rpc/request-queue.ts";
import { newAddress, openNode, SOL } from "../support/nodes.ts";
import { startRelay } from "../support/relay.ts";

test("under the public limits, payments made together share their reads, and each is exact", async () => {
  const node = await openNode("sandbox");
  const relay = await startRelay(node);
  const purser = await node.start({ RPC_URL: relay.url, RPC_PUBLIC_LIMITS: "true" });
  const recipients = Array.from({ length: 12 }, newAddress);
  await Promise.all(recipients.map((to, index) => purser.call("transfer", { to, amount: String(index + 1) })));
  expect(relay.count("getMultipleAccounts")).toBeLessThan(recipients.length);

  const balances = await Promise.all(recipients.map((owner) => purser.call("get_balance", { owner })));
  for (const [index, owner] of recipients.entries()) {
    expect(await node.lamports(owner)).toBe(BigInt(index + 1) * SOL);
    expect(balances[index].amount).toBe(String(index + 1));
  }
});

describe("the queue", () => {
  afterEach(() => vi.useRealTimers());

  function openQueue(answer = () => ({ status: 200, text: "{}" })) {
    vi.useFakeTimers();
    const sent = [];
    const queue = new RequestQueue(async (body) => {
      sent.push(JSON.parse(body));
      return answer(sent.at(-1));
    }, true);
    const post = (method, params, signal = new AbortController().signal) =>
      queue.post(method, JSON.stringify({ method, params }), 1000, { signal, deadline: Infinity });
    const flood = (method, count) => Array.from({ length: count }, (_, index) => post(method, [index]));
    return { sent, post, flood, count: (method) => sent.filter((request) => request.method === method).length };
  }

  test("holds a method and the total to their limits, but never a status poll", async () => {
    const { sent, flood, count } = openQueue();
    for (const method of ["simulateTransaction", "getTransaction"]) flood(method, 50);
    await vi.advanceTimersByTimeAsync(9900);
    expect([count("simulateTransaction"), sent.length]).toEqual([38, 62]);
    flood("getSignatureStatuses", 1);
    expect(sent).toHaveLength(63);
    await vi.advanceTimersByTimeAsync(200);
    expect(sent).toHaveLength(101);
  });

  test("a send goes before older reads, and an abandoned request never goes", async () => {
    const { sent, post, flood, count } = openQueue();
    const giveUp = new AbortController();
    flood("getTransaction", 3);
    const abandoned = post("getSlot", [], giveUp.signal);
    post("sendTransaction", ["bytes"]);
    giveUp.abort(new Error("gone"));
    await expect(abandoned).rejects.toThrow("gone");
    await vi.advanceTimersByTimeAsync(100);
    expect([sent[0].method, count("getSlot")]).toEqual(["sendTransaction", 0]);
  });

  test("joins at most 100 accounts, keeps large integers, and never joins airdrops", async () => {
    const text = (addresses) => `{"result":{"value":[${addresses.map((address) => `9007199254740993${address}`)}]}}`;
    const { post, count } = openQueue(({ params }) => ({ status: 200, text: text(params[0]) }));
    const lists = [["2", "1"], ["1", "3"], Array.from({ length: 99 }, (_, index) => String(index + 10))];
    const replies = Promise.all(lists.map((list) => post("getMultipleAccounts", [list])));
    for (const _ of [1, 2]) post("requestAirdrop", [[]]);
    await vi.advanceTimersByTimeAsync(100);
    expect((await replies).map((reply) => reply.text)).toEqual(lists.map(text));
    expect([count("getMultipleAccounts"), count("requestAirdrop")]).toEqual([2, 2]);
  });

  test("a joint request's failure reaches every member", async () => {
    const limited = { status: 429, text: '{"error":{"code":429}}', retryAfterMs: 2000 };
    const { post } = openQueue(() => limited);
    const replies = Promise.all(["1", "2"].map((address) => post("getMultipleAccounts", [[address]])));
    await vi.advanceTimersByTimeAsync(100);
    expect(await replies).toEqual([limited, limited]);
  });
});
