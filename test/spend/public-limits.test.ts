import { afterEach, describe, expect, test, vi } from "vitest";
import { RequestQueue } from "../../src/chain/rpc/request-queue.ts";
import { createMint } from "../support/mints.ts";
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

test("a payment that opens an account does not queue to learn who paid the rent, and is corrected later", async () => {
  const node = await openNode("sandbox");
  const relay = await startRelay(node);
  const purser = await node.start({ RPC_URL: relay.url });
  const mint = await createMint(node, purser.wallet);
  await mint.give(purser.address, 1_000_000n);
  const [first, second] = [newAddress(), newAddress()];
  const pay = (to) => purser.call("transfer", { to, token: mint.address, amount: "0.01" });
  const estimate = expect.stringContaining("the simulation's");
  let sends = 0;
  relay.fault = async ({ method, forward }) => {
    // Another pays the second account's rent, after the simulation.
    if (method === "sendTransaction" && ++sends === 2) await mint.give(second, 0n);
    if (method !== "getTransaction" || sends === 0) return undefined;
    return { ...(await forward()), headers: { "x-ratelimit-method-limit": 1, "x-ratelimit-method-remaining": 0 } };
  };
  expect((await pay(first)).warnings ?? []).not.toContainEqual(estimate);

  const before = await node.lamports(purser.address);
  const { status, warnings, operationId } = await pay(second);
  expect([status, warnings]).toEqual(["confirmed", expect.arrayContaining([estimate])]);
  expect(await node.tokens(second, mint.address)).toBe(await node.tokens(first, mint.address));
  const shown = async () => (await purser.call("get_operations", { operationId })).operations[0];
  await expect.poll(async () => (await shown()).warnings ?? [], { timeout: 60_000 }).not.toContainEqual(estimate);
  const { changes, fee } = await shown();
  expect(changes).toContainEqual(expect.objectContaining({ owner: purser.address, token: "SOL", amount: `-${fee}` }));
  expect(await node.lamports(purser.address)).toBeLessThan(before);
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
    const post = (method, params, signal = new AbortController().signal, onQueued = undefined) =>
      queue.post(method, JSON.stringify({ method, params }), 1000, { signal, deadline: Infinity, onQueued });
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

  test("a request is told when it has to wait for a turn, and only then", async () => {
    const { post, flood } = openQueue();
    const [early, late] = [vi.fn(), vi.fn()];
    post("getTransaction", ["early"], undefined, early);
    flood("getTransaction", 37);
    await vi.advanceTimersByTimeAsync(100);
    post("getTransaction", ["late"], undefined, late);
    await vi.advanceTimersByTimeAsync(100);
    expect([early.mock.calls.length, late.mock.calls.length > 0]).toEqual([0, true]);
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
