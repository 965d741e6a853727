import { randomBytes } from "node:crypto";
import { describe, expect, test } from "vitest";
import { skipAhead } from "../support/clock.ts";
import { NODES, newAddress, SOL } from "../support/nodes.ts";
import { DEVNET, MAINNET, openDevnet, PATIENTLY, USDC } from "../web-payments/support.ts";
import { kit, mpp } from "./solana/packages.js";
import { serveFetch, serveSeller } from "./support.ts";
import { facilitatorApp, sellerApp } from "./x402/seller.js";

// Every seller has /report for a cent, /dear for two, and /mainnet on another network. Each is given this test's own
// node and facilitator, since the packages' defaults are public hosts.

async function openFacilitator({ node, relay }) {
  const { secretKey, publicKey } = node.newWallet();
  const app = await facilitatorApp({ secretKey, rpcUrl: relay.url, networks: [DEVNET, MAINNET] });
  return { url: await serveFetch(app.fetch), feePayer: publicKey.toBase58() };
}

async function x402Seller(devnet, payTo, extra) {
  const route = (price, network = DEVNET) => ({ accepts: { scheme: "exact", price, network, payTo, extra } });
  const routes = { "/report": route("$0.01"), "/dear": route("$0.02"), "/mainnet": route("$0.01", MAINNET) };
  return serveSeller(sellerApp({ facilitatorUrl: (await openFacilitator(devnet)).url, routes }).fetch);
}

async function mppSeller({ node, relay }, recipient, { isSponsored, splits, externalId } = {}) {
  const signer = isSponsored ? await kit.createKeyPairSignerFromBytes(node.newWallet().secretKey) : undefined;
  const on = (network) => {
    const terms = { recipient, currency: USDC, decimals: 6, network, rpcUrl: relay.url, signer, splits };
    const secretKey = randomBytes(32).toString("hex");
    return mpp.Mppx.create({ secretKey, realm: "shop", methods: [mpp.solana.charge(terms)] });
  };
  const [devnet, mainnet] = [on("devnet"), on("mainnet-beta")];
  return serveSeller(async (request) => {
    const { pathname } = new URL(request.url);
    const amount = pathname === "/dear" ? "20000" : "10000";
    const charge = { amount, currency: USDC, description: 'A "report" — fresh', externalId };
    const result = await (pathname === "/mainnet" ? mainnet : devnet).charge(charge)(request);
    return result.status === 402 ? result.challenge : result.withReceipt(Response.json({ sold: pathname }));
  });
}

const SELLERS = [
  ...NODES.map((node) => ["x402", node, x402Seller]),
  // MPP's seller refuses Surfpool's blockhashes on a public network.
  ["MPP, paying the fee", "sandbox", (devnet, to) => mppSeller(devnet, to, { isSponsored: true })],
  ["MPP, leaving the fee to the buyer", "sandbox", mppSeller],
];

describe.each(SELLERS)("%s, on %s", async (_, name, openSeller) => {
  const devnet = await openDevnet(name, { blockProductionMode: "clock", slotTimeMs: 200 });
  const { node, holder, buyer, usdcOf } = devnet;

  async function start() {
    const to = holder();
    const seller = await openSeller(devnet, to);
    const purser = await buyer([seller.url]);
    purser.setPolicy({ limits: { USDC: { perDay: "1" }, SOL: { perDay: "1" } }, overLimit: "refuse" });
    const order = (path = "/report", more = {}) => ({ url: seller.url + path, maxPrice: "0.01", ...more });
    const spent = async () => (await purser.call("get_wallet")).limits.find(({ token }) => token === "USDC").spentToday;
    const latest = async () => (await purser.call("get_operations")).operations[0];

    /** Has the seller keep a payment, and gives up on the call, as a host that times out does. */
    async function payInVain() {
      const cancel = new AbortController();
      seller.isKeeping = true;
      const call = purser.call("fetch_paid", order(), { signal: cancel.signal }).catch(() => {});
      await expect.poll(() => seller.payments.length, PATIENTLY).toBe(1);
      cancel.abort();
      await call;
      seller.isKeeping = false;
      expect([(await latest()).status, await spent(), await usdcOf(to)]).toEqual(["pending", "0.01", 0n]);
    }
    return { to, seller, purser, order, spent, latest, payInVain };
  }

  test("it is paid its price, once", async () => {
    const { to, seller, purser, order, spent } = await start();
    const result = await purser.call("fetch_paid", order());
    expect(result).toMatchObject({ status: "confirmed", httpStatus: 200, to, amount: "0.01" });
    expect(JSON.parse(result.body)).toMatchObject({ sold: "/report" });
    expect((await node.rpc("getSignatureStatuses", [result.signature])).value).toMatchObject([{ err: null }]);
    expect(await purser.call("fetch_paid", order())).toMatchObject({ duplicate: true, body: result.body });
    expect([seller.payments.length, await spent()]).toEqual([1, "0.01"]);
    expect([await usdcOf(to), await usdcOf(purser.address)]).toEqual([10_000n, 9_990_000n]);
  });

  test("one that overcharges, or names another network, gets nothing", async () => {
    const { seller, purser, order } = await start();
    expect(await purser.refusal("fetch_paid", order("/dear"))).toMatch(/^PRICE_MOVED.*0.02 USDC/);
    expect(await purser.refusal("fetch_paid", order("/mainnet"))).toMatch(/^UNSUPPORTED.*on devnet/);
    expect([seller.payments, await usdcOf(purser.address)]).toEqual([[], 10_000_000n]);
  });

  test("one that sends the payment late is paid once, across a restart", async () => {
    const { to, seller, purser, order, payInVain } = await start();
    await payInVain();
    await purser.close();
    expect((await seller.payments[0].release()).status).toBe(200);
    const again = await purser.restart();
    expect(await again.call("fetch_paid", order())).toMatchObject({ status: "confirmed", duplicate: true });
    expect([seller.payments.length, await usdcOf(to)]).toEqual([1, 10_000n]);
  });

  test("one that keeps the payment unsent is paid anew only once that can no longer land", async () => {
    const { to, seller, purser, order, spent, latest, payInVain } = await start();
    await payInVain();
    const retry = order("/report", { idempotencyKey: "again", dryRun: true });
    await expect.poll(() => purser.text("fetch_paid", retry), PATIENTLY).toMatch(/would be refused.*would do again/);
    if (name === "sandbox") skipAhead(180_000);
    const kept = async () => (await purser.call("get_operations", { status: "expired" })).operations.length;
    await expect.poll(kept, { ...PATIENTLY, timeout: 100_000 }).toBe(1);
    expect([(await seller.payments[0].release()).ok, await spent()]).toEqual([false, "0"]);
    expect(await purser.call("fetch_paid", order())).toMatchObject({ status: "confirmed", httpStatus: 200 });
    expect([(await latest()).status, await usdcOf(to)]).toEqual(["confirmed", 10_000n]);
  });
});

describe("other terms, paid by the built server", async () => {
  const devnet = await openDevnet("sandbox");
  const { node, holder, buyer, usdcOf } = devnet;
  async function buy({ url }, more) {
    const purser = await buyer([url], {}, { spawn: true });
    const result = await purser.call("fetch_paid", { url: `${url}/report`, maxPrice: "0.01", ...more });
    expect(result).toMatchObject({ status: "confirmed", httpStatus: 200 });
    expect(await node.lamports(purser.address)).toBe(100n * SOL);
    return result;
  }

  test("x402 with the seller's longest memo, and a body", async () => {
    const to = holder();
    const { body } = await buy(await x402Seller(devnet, to, { memo: "m".repeat(256) }), { body: '{"q":1}' });
    expect([JSON.parse(body).asked, await usdcOf(to)]).toEqual(['{"q":1}', 10_000n]);
  });

  test("version 1 of x402, which only the facilitator still speaks", async () => {
    const [payTo, { url, feePayer }] = [holder(), await openFacilitator(devnet)];
    const terms = { scheme: "exact", network: "solana-devnet", maxAmountRequired: "10000", asset: USDC, payTo };
    const paymentRequirements = { ...terms, extra: { feePayer } };
    const seller = await serveFetch(async ({ headers }) => {
      if (!headers.has("x-payment"))
        return Response.json({ x402Version: 1, accepts: [paymentRequirements] }, { status: 402 });
      const body = JSON.stringify({ paymentPayload: JSON.parse(atob(headers.get("x-payment"))), paymentRequirements });
      return Response.json(await (await fetch(`${url}/settle`, { method: "POST", body })).json());
    });
    expect(JSON.parse((await buy({ url: seller })).body)).toMatchObject({ success: true });
    expect(await usdcOf(payTo)).toBe(10_000n);
  });

  test("MPP with splits, memos and an account to open", async () => {
    const [to, partner, newcomer] = [holder(), holder(), newAddress()];
    const splits = [
      { recipient: partner, amount: "1000", memo: "commission" },
      { recipient: newcomer, amount: "500", ataCreationRequired: true },
    ];
    await buy(await mppSeller(devnet, to, { isSponsored: true, splits, externalId: "order 7" }));
    expect(await Promise.all([to, partner, newcomer].map(usdcOf))).toEqual([8500n, 1000n, 500n]);
  });
});
