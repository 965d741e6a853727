import { PublicKey, StakeProgram, SystemProgram, TransactionInstruction } from "@solana/web3.js";
import { describe, expect, test, vi } from "vitest";
import { MEMO_PROGRAM } from "../../src/core/programs.ts";
import { newAddress, openNode, SOL } from "../support/nodes.ts";
import { withPublicLimits } from "../support/public-limits.ts";
import { newHome } from "../support/purser.ts";
import { startRelay } from "../support/relay.ts";

const node = await openNode("sandbox");
const PATIENTLY = { timeout: 20_000 };

async function start(settings = {}, cluster = undefined) {
  const relay = await startRelay(node, { cluster });
  return { relay, ...(await node.start({ RPC_URL: relay.url, PURSER_HOME: newHome(), ...settings })) };
}

async function makeHistory(count) {
  const wallet = node.newWallet();
  for (let paid = 0; paid < count; paid++) {
    const transfer = { fromPubkey: wallet.publicKey, toPubkey: newAddress(), lamports: SOL };
    await node.send([SystemProgram.transfer(transfer)], [wallet]);
  }
  return String(wallet.publicKey);
}

describe("rate limits", async () => {
  const address = await makeHistory(25);

  test.each(["true", "false"])(
    "a payment is sent while a history read waits for its turn (RPC_PUBLIC_LIMITS=%s)",
    async (RPC_PUBLIC_LIMITS) => {
      const { relay, call } = await start({ RPC_PUBLIC_LIMITS });
      // The window never ends, so whatever waited for it could never be answered.
      const refused = withPublicLimits(relay, { windowMs: Number.POSITIVE_INFINITY });
      const cancel = new AbortController();
      const reading = call("get_activity", { address, limit: 25 }, { signal: cancel.signal }).catch(() => "cancelled");
      await vi.waitFor(() => expect(relay.count("getTransaction")).toBeGreaterThanOrEqual(10), PATIENTLY);
      // Where no limit is known yet, 20 go before the first reply states it.
      const [to, mostAsked] = [newAddress(), RPC_PUBLIC_LIMITS === "true" ? 10 : 20];
      expect(await call("transfer", { to, amount: "1" })).toMatchObject({ status: "confirmed" });

      // The read has not had a second turn, so the payment did not wait for one.
      expect(relay.count("getTransaction")).toBeLessThanOrEqual(mostAsked);
      expect(refused.filter((method) => method !== "getTransaction")).toEqual([]);
      cancel.abort();
      expect([await reading, await node.lamports(to)]).toEqual(["cancelled", SOL]);
    },
  );

  test("a 429 with no stated limit rests its own method alone", async () => {
    const { relay, call, refusal } = await start();
    relay.fault = ({ method }) =>
      method === "getSignaturesForAddress" ? { status: 429, headers: { "retry-after": "600" } } : undefined;
    for (const _ of [1, 2]) expect(await refusal("get_activity")).toMatch(/^RATE_LIMITED/);
    expect(await call("transfer", { to: newAddress(), amount: "1" })).toMatchObject({ status: "confirmed" });
    expect(relay.count("getSignaturesForAddress")).toBe(1);
  });

  test("a page that outlasts the wait gives what was read, and the next call carries on", async () => {
    const first = await start({ PURSER_WAIT_SECONDS: "6", RPC_PUBLIC_LIMITS: "true" });
    withPublicLimits(first.relay);
    const read = async ({ call }) =>
      (await call("get_activity", { address, limit: 12 })).transactions.filter(({ fee }) => fee).length;
    expect(await read(first)).toBe(10);
    const second = await start({ PURSER_HOME: first.home });
    expect([await read(second), second.relay.count("getTransaction")]).toEqual([12, 2]);
  });
});

test("200 calls at a cold start share one question about the cluster, though the first gives up", async () => {
  const { relay, call } = await start();
  const many = () => Promise.all(Array.from({ length: 200 }, () => call("get_balance")));
  await many();
  expect(relay.count("getGenesisHash")).toBe(1);

  const second = await start();
  second.relay.fault = ({ method }) =>
    second.relay.count(method) === 1 && method === "getGenesisHash" ? "hang" : undefined;
  const cancel = new AbortController();
  const first = second.call("get_balance", {}, { signal: cancel.signal }).catch(() => "cancelled");
  await vi.waitFor(() => expect(second.relay.requests).toHaveLength(1), PATIENTLY);
  const others = Promise.all([1, 2, 3].map(() => second.call("get_balance")));
  await second.client.ping();
  cancel.abort();
  expect([await first, (await others).map(({ amount }) => amount)]).toEqual(["cancelled", ["100", "100", "100"]]);
  expect(second.relay.count("getGenesisHash")).toBe(2);
});

test.each([
  ["-32615", "false", { status: 413, error: { code: -32615, message: "getMultipleAccounts is limited to a 5 range" } }],
  ["-32615, with requests joined", "true", { error: { code: -32615, message: "limited to a 5 range" } }],
  ["a bare 413", "false", { status: 413, text: "Request Entity Too Large" }],
  ["-32602", "false", { error: { code: -32602, message: "Too many inputs provided; max 5" } }],
])(
  "a node that takes 5 accounts a call (%s) gets smaller requests, and is remembered",
  async (_, isPublic, refusal) => {
    const { relay, call } = await start({ RPC_PUBLIC_LIMITS: isPublic });
    const isLarge = ({ method, params }) => method === "getMultipleAccounts" && params[0].length > 5;
    relay.fault = (request) => (isLarge(request) ? refusal : undefined);
    const recipients = Array.from({ length: 12 }, newAddress);
    const list = recipients.map((to, index) => `${to},${index + 1}`).join("\n");
    expect(await call("batch_transfer", { csv: list })).toMatchObject({ status: "confirmed" });
    for (const [index, to] of recipients.entries()) expect(await node.lamports(to)).toBe(BigInt(index + 1) * SOL);
    const refused = relay.requests.filter(isLarge).length;
    const next = recipients.map(() => `${newAddress()},0.5`).join("\n");
    expect(await call("batch_transfer", { csv: next })).toMatchObject({ status: "confirmed" });
    expect(relay.requests.filter(isLarge)).toHaveLength(refused);
  },
);

describe("a method that the node does not offer", () => {
  test.each([
    ["403", { status: 403, error: { code: 403, message: "Access forbidden" } }],
    ["410", { status: 410, text: "" }],
    ["-32601", { status: 404, error: { code: -32601, message: "Method not found" } }],
    ["-32010", { error: { code: -32010, message: "excluded from account secondary indexes" } }],
    ["a limit of 0", { status: 429, headers: { "x-ratelimit-method-limit": "0", "retry-after": "10" } }],
  ])("is named, and asked once (%s)", async (_, reply) => {
    const { relay, refusal } = await start();
    relay.fault = ({ method }) => (method === "getSignaturesForAddress" ? reply : undefined);
    expect(await refusal("get_activity")).toMatch(/^UNSUPPORTED: .*does not offer getSignaturesForAddress.*RPC_URL/);
    expect(relay.count("getSignaturesForAddress")).toBe(1);
  });

  test("is asked of the next node, and a revoked key is still called one", async () => {
    const [first, second] = [await startRelay(node), await startRelay(node)];
    const { call, refusal } = await node.start({ RPC_URL: `${first.url},${second.url}` });
    first.fault = ({ method }) => (method === "getSignaturesForAddress" ? { status: 403 } : undefined);
    await call("get_activity");
    await call("get_balance");
    expect([second.count("getSignaturesForAddress"), second.count("getBalance")]).toEqual([1, 0]);
    first.fault = second.fault = () => ({ status: 403 });
    expect(await refusal("get_balance")).toMatch(/denied access.*Check the key/);
  });

  test.each([
    [
      { error: { code: -32603, message: "Internal error" } },
      /^UPSTREAM_UNAVAILABLE: The faucet did not pay: it is empty/,
    ],
    [{ error: { code: -32601, message: "Method not found" } }, /^UNSUPPORTED: This node has no faucet/],
  ])("an empty or absent faucet is not called an unhealthy node", async (reply, message) => {
    const { relay, refusal } = await start({}, "devnet");
    relay.fault = ({ method }) => (method === "requestAirdrop" ? reply : undefined);
    expect(await refusal("request_airdrop")).toMatch(message);
    expect(relay.count("requestAirdrop")).toBe(1);
  });
});

test("staking while rewards are being paid says so", async () => {
  const { relay, refusal } = await start();
  const [validator] = (await node.rpc("getVoteAccounts")).current;
  const logs = [`Program ${StakeProgram.programId} failed: custom program error: 0x10`];
  const value = { err: { InstructionError: [1, { Custom: 16 }] }, logs };
  relay.fault = ({ method }) =>
    method === "simulateTransaction" ? { result: { context: { slot: 1 }, value } } : undefined;
  expect(await refusal("stake_sol", { amount: "2", validator: validator.votePubkey })).toMatch(
    /rewards are being paid.*Try again in a few minutes/,
  );
});

test("a memo of the newer Memo program is read", async () => {
  const [older, newer] = [MEMO_PROGRAM, "Memo4c2pN8afCj432Lb7RMVKi9PbQnnW7ewFFaV3oAH"].map((id) => new PublicKey(id));
  const { relay, call, wallet } = await start();
  const memo = new TransactionInstruction({ programId: older, keys: [], data: Buffer.from("invoice 7") });
  const signature = await node.send([memo], [wallet]);
  // No test node has that program, so its address is put into a real reply.
  relay.fault = async ({ method, forward }) => {
    if (method !== "getTransaction") return undefined;
    const { result } = JSON.parse((await forward()).text);
    const wire = Buffer.from(result.transaction[0], "base64");
    wire.set(newer.toBytes(), wire.indexOf(older.toBuffer()));
    return { result: { ...result, transaction: [wire.toString("base64"), "base64"] } };
  };
  expect(await call("explain_transaction", { signature })).toMatchObject({ memo: "invoice 7", programs: ["Memo"] });
});
