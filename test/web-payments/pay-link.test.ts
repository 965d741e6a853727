import * as spl from "@solana/spl-token";
import { Keypair, PublicKey, SystemProgram, Transaction } from "@solana/web3.js";
import { describe, expect, onTestFinished, test } from "vitest";
import { EXAMPLE } from "../../src/actions/examples.ts";
import { memoInstructions } from "../../src/tools/memo/memo.ts";
import { parsePayLink } from "../../src/tools/solana-actions/link.ts";
import { skipAhead } from "../support/clock.ts";
import { serveLoopback } from "../support/loopback.ts";
import { createMint } from "../support/mints.ts";
import { newAddress, SOL } from "../support/nodes.ts";
import { decideAsOwner } from "../support/owner.ts";
import { runExamples } from "../support/purser.ts";
import { build, pay, signedAnew } from "../transactions/foreign.ts";
import { DEVNET, MAINNET, openDevnet, PATIENTLY, USDC } from "./support.ts";

const { node, relay, buyer, usdcOf } = await openDevnet("sandbox");

const DONATE = {
  title: "Donate",
  label: "Give",
  links: {
    actions: [
      { label: "1 SOL", href: "/api/give?sol=1" },
      { label: "Send", href: "/api/give?sol={amount}&note={note}", parameters: [{ name: "amount" }, { name: "note" }] },
      { label: "Visit", type: "external-link", href: "/" },
      { label: "Named", href: "/api/give?n={name}", parameters: [{ name: "name", required: true }] },
    ],
  },
};

/** A server that builds payments of `sol` SOL. With no `about`, it answers a GET as many Solana Pay servers do. */
async function openSite(about, settings) {
  const site = { to: newAddress(), posts: [], network: DEVNET, about, change: () => {} };
  site.url = await serveLoopback(async ({ method, url }, response, body) => {
    const { pathname, search, searchParams } = new URL(url, site.url);
    const reply = (status, json) =>
      response.writeHead(status, { "x-blockchain-ids": site.network }).end(JSON.stringify(json));
    if (pathname === "/actions.json") return reply(200, { rules: [{ pathPattern: "/pages/*", apiPath: "/api/*" }] });
    if (pathname === "/short") return response.writeHead(307, { location: `/api/give${search}` }).end();
    if (pathname === "/visit")
      return response.writeHead(307, { location: `/api/give${search}&visit=${newAddress()}` }).end();
    if (pathname !== "/api/give") return reply(404, { message: "No such\ncause" });
    if (method === "GET") return reply(site.about ? 200 : 405, site.about);
    site.posts.push({ url, ...JSON.parse(body) });
    const fromPubkey = new PublicKey(JSON.parse(body).account);
    const lamports = Number(searchParams.get("sol")) * 1e9;
    const transaction = new Transaction({ feePayer: fromPubkey, recentBlockhash: newAddress() });
    transaction.add(SystemProgram.transfer({ fromPubkey, toPubkey: new PublicKey(site.to), lamports }));
    await site.change(transaction, fromPubkey);
    const wire = transaction.serialize({ requireAllSignatures: false }).toString("base64");
    reply(200, { transaction: wire, message: "Thanks»" });
  });
  const purser = await buyer([site.url], settings);
  return { site, purser, request: (query) => `solana:${encodeURIComponent(`${site.url}/api/give?${query}`)}` };
}

test("a transfer request is paid on its own terms, with the transfer last, and not again unasked", async () => {
  const [purser, to] = [await buyer([]), newAddress()];
  const link = `solana:${to}?amount=2.5&spl-token=${USDC}&reference=${newAddress()}&label=Corner%20Shop&memo=17`;
  expect(await purser.refusal("pay_link", { link, amount: "3" })).toMatch(/^INVALID_INPUT.*amount of 2.5/);
  const paid = await purser.call("pay_link", { link });
  expect(paid).toMatchObject({ status: "confirmed", to, amount: "2.5", label: "Corner Shop" });
  const { message } = (await node.rpc("getTransaction", paid.signature, { encoding: "jsonParsed" })).transaction;
  expect(message.instructions.slice(-2).map(({ program }) => program)).toEqual(["spl-memo", "spl-token"]);
  expect(await purser.call("check_payment", { url: link })).toMatchObject({ status: "paid" });
  expect(await purser.call("pay_link", { link, amount: "2.50" })).toMatchObject({ duplicate: true });
  skipAhead(3 * 24 * 3600_000);
  expect(await purser.call("pay_link", { link })).toMatchObject({ status: "needs_approval" });
  expect(await usdcOf(to)).toBe(2_500_000n);

  expect(await purser.refusal("pay_link", { link: `solana:${to}` })).toMatch(/Give amount/);
  expect(await purser.call("pay_link", { link: `solana:${to}`, amount: "1" })).toMatchObject({ status: "confirmed" });
  expect(await node.lamports(to)).toBe(SOL);
  await runExamples(purser, ["pay_link"], { [EXAMPLE.recipient]: newAddress() });
});

test("an invoice that was paid by other means is not paid again unasked, even under a key", async () => {
  const [purser, other, to] = [await buyer([]), await buyer([]), newAddress()];
  const invoice = () => `solana:${to}?amount=1&reference=${newAddress()}`;
  const [link, mentioned] = [invoice(), invoice()];
  const { signature } = await other.call("transfer", { to: link, amount: "1" });
  const asked = { status: "needs_approval", message: expect.stringContaining(signature) };
  for (const more of [{}, { idempotencyKey: "new" }])
    expect(await purser.call("pay_link", { link, ...more })).toMatchObject(asked);
  expect(await node.lamports(to)).toBe(SOL);

  // Anyone can name a reference, so only a payment in full counts.
  await other.call("transfer", { to: mentioned.replace("amount=1", "amount=0.001"), amount: "0.001" });
  for (const more of [{}, { idempotencyKey: "again" }])
    expect(await purser.call("pay_link", { link: mentioned, ...more })).toMatchObject({ status: "confirmed" });
  expect(await node.lamports(to)).toBe(3n * SOL + SOL / 1000n);
});

test("an invoice is not paid where the node cannot say whether it has been", async () => {
  const [purser, to] = [await buyer([]), newAddress()];
  const error = { code: -32011, message: "Transaction history is not available from this node" };
  relay.fault = ({ method }) => (method === "getSignaturesForAddress" ? { error } : undefined);
  onTestFinished(() => {
    relay.fault = undefined;
  });
  const link = `solana:${to}?amount=1`;
  expect(await purser.refusal("pay_link", { link: `${link}&reference=${newAddress()}` })).toMatch(
    /^UNSUPPORTED.*does not offer getSignaturesForAddress.*Set RPC_URL/s,
  );
  expect(await node.lamports(to)).toBe(0n);
  expect(await purser.call("pay_link", { link })).toMatchObject({ status: "confirmed" });
});

test("a transfer request that was wrapped over lines keeps its terms", async () => {
  const [purser, to] = [await buyer([]), newAddress()];
  const whole = `solana:${to}?amount=2&reference=${newAddress()}&memo=a%2Bb%20c`;
  const link = `${whole.slice(0, 30)}\r\n${whole.slice(30)}`;
  expect.soft(await purser.text("pay_link", { link, amount: "3" })).toMatch(/^INVALID_INPUT.*amount of 2/);
  expect.soft((await purser.call("pay_link", { link })).summary).toContain("«a+b c»");
  expect.soft(await purser.call("check_payment", { url: whole })).toMatchObject({ status: "paid" });
  expect(await node.lamports(to)).toBe(2n * SOL);
});

test("a transaction request is paid once, whoever it names as the fee payer", async () => {
  const { site, purser, request } = await openSite();
  const paid = await purser.call("pay_link", { link: request("sol=1") });
  expect(paid).toMatchObject({ status: "confirmed", note: 'Thanks"' });
  expect(paid.summary).toMatch(new RegExp(`built by «${site.url}/api/give».*1 SOL.*${site.to}`));
  expect(await purser.call("pay_link", { link: request("sol=1") })).toMatchObject({ duplicate: true });
  expect(site.posts).toEqual([{ url: "/api/give?sol=1", account: purser.address }]);

  site.change = (transaction) => Object.assign(transaction, { feePayer: new PublicKey(newAddress()) });
  expect(await purser.call("pay_link", { link: request("sol=2") })).toMatchObject({ status: "confirmed" });
  const [sponsor, before] = [node.newWallet(), await node.lamports(purser.address)];
  site.change = async (transaction) => {
    const { blockhash } = (await node.rpc("getLatestBlockhash")).value;
    Object.assign(transaction, { feePayer: sponsor.publicKey, recentBlockhash: blockhash }).partialSign(sponsor);
  };
  expect(await purser.call("pay_link", { link: request("sol=3") })).toMatchObject({ status: "confirmed" });
  expect([await node.lamports(site.to), await node.lamports(purser.address)]).toEqual([6n * SOL, before - 3n * SOL]);
});

/** A payment of 1 SOL whose fee the shop pays. What the server sends reaches the shop, and not the chain. */
async function withheld(tool) {
  const { site, purser, request } = await openSite(undefined, { PURSER_WAIT_SECONDS: "3" });
  const [shop, sent] = [node.newWallet(), []];
  purser.setPolicy({ limits: { SOL: { perDay: "10" } } });
  site.change = async (transaction) => {
    const { blockhash } = (await node.rpc("getLatestBlockhash")).value;
    Object.assign(transaction, { feePayer: shop.publicKey, recentBlockhash: blockhash }).partialSign(shop);
  };
  const transaction = await build(node, shop.publicKey, [pay(purser.address, site.to, SOL)], { signers: [shop] });
  const input = tool === "pay_link" ? { link: request("sol=1") } : { transaction };
  relay.fault = ({ method, params }) => {
    if (method !== "sendTransaction") return;
    sent.push(params[0]);
    return { result: "1".repeat(64) };
  };
  onTestFinished(() => {
    relay.fault = undefined;
  });
  expect(await purser.call(tool, input)).toMatchObject({ status: "pending" });
  const landAnew = () => node.rpc("sendTransaction", signedAnew(sent[0], shop), { encoding: "base64" });
  return { to: site.to, purser, input, landAnew };
}

const latest = async (purser) => (await purser.call("get_operations")).operations[0];
const spent = async (purser) => (await purser.call("get_wallet")).limits[0].spentToday;

test.each(["pay_link", "send_transaction"])(
  "%s finds what its fee payer lands under another signature",
  async (tool) => {
    const { to, purser, input, landAnew } = await withheld(tool);
    const signature = await landAnew();
    expect(await purser.call(tool, input)).toMatchObject({ status: "confirmed", duplicate: true, signature });
    expect([await node.lamports(to), await spent(purser)]).toEqual([SOL, "1"]);
  },
);

test("a payment that landed under another signature while no server ran is not called expired", async () => {
  const { to, purser, input, landAnew } = await withheld("pay_link");
  await purser.close();
  const signature = await landAnew();
  skipAhead(180_000);
  relay.fault = undefined;
  const restarted = await node.start(purser.env, { wallet: purser.wallet });
  await expect.poll(async () => (await latest(restarted)).status, PATIENTLY).not.toBe("pending");
  expect.soft(await restarted.call("pay_link", input)).toMatchObject({ duplicate: true, signature });
  expect(await node.lamports(to)).toBe(SOL);
});

test("a payment whose fee is another's expires only once the wallet's history rules it out", async () => {
  const { to, purser, input } = await withheld("pay_link");
  const { fault } = relay;
  const error = { code: -32011, message: "Transaction history is not available from this node" };
  relay.fault = (request) => (request.method === "getSignaturesForAddress" ? { error } : fault(request));
  skipAhead(180_000);
  expect(await purser.call("pay_link", input)).toMatchObject({ status: "pending", duplicate: true });
  relay.fault = undefined;
  const expired = { status: "expired", message: expect.stringContaining("safe to try again") };
  await expect.poll(() => latest(purser), PATIENTLY).toMatchObject(expired);
  expect([await node.lamports(to), await spent(purser)]).toEqual([0n, "0"]);
});

test("a paid link is not paid again unasked because the call is worded differently", async () => {
  const { site, purser, request } = await openSite();
  const link = request("sol=1");
  expect(await purser.call("pay_link", { link })).toMatchObject({ status: "confirmed" });
  const asked = { status: "needs_approval", message: expect.stringContaining("already paid this link") };
  for (const more of [{ amount: "1" }, { choice: "Pay" }])
    expect(await purser.call("pay_link", { link, ...more })).toMatchObject(asked);
  expect(await purser.call("pay_link", { link: `solana:${site.url}/short?sol=1` })).toMatchObject(asked);
  site.about = DONATE;
  expect(await purser.call("pay_link", { link: `${site.url}/pages/give`, choice: "1 SOL" })).toMatchObject(asked);
  expect(await node.lamports(site.to)).toBe(SOL);
  for (const more of [{ amount: "0.5" }, { amount: "0.25" }, { choice: "1 SOL", idempotencyKey: "again" }])
    expect(await purser.call("pay_link", { link, ...more })).toMatchObject({ status: "confirmed" });
});

test("a paid link is known again though it redirects to a new address each time", async () => {
  const { site, purser } = await openSite();
  const link = `solana:${site.url}/visit?sol=1`;
  expect(await purser.call("pay_link", { link })).toMatchObject({ status: "confirmed" });
  const asked = { status: "needs_approval", message: expect.stringContaining("already paid this link") };
  expect(await purser.call("pay_link", { link, amount: "1" })).toMatchObject(asked);
  expect(await node.lamports(site.to)).toBe(SOL);
});

test("an Action's button is chosen by amount or label, and never guessed", async () => {
  const { site, purser } = await openSite(DONATE);
  const link = `solana-action:${site.url}/api/give`;
  const refusal = (more) => purser.refusal("pay_link", { link, ...more });
  expect(await refusal()).toMatch(/^INVALID_INPUT.*«1 SOL», «Send» \(takes an amount\)/);
  expect(await refusal({ choice: "Send" })).toMatch(/needs an amount/);
  expect(await refusal({ choice: "Visit" })).toMatch(/^UNSUPPORTED.*no transaction/);
  expect(await refusal({ choice: "Named" })).toMatch(/^UNSUPPORTED.*«name»/);
  expect(await refusal({ link: `solana-action:${site.url}/other` })).toMatch(/not a Solana Action/);
  expect(await refusal({ link: `solana:${site.url}/other` })).toMatch(/gave no transaction.*«No such cause»/);
  expect(site.posts).toEqual([]);

  expect(await purser.call("pay_link", { link, choice: "1 sol" })).toMatchObject({ label: "Donate: 1 SOL" });
  expect(await purser.call("pay_link", { link: `${site.url}/pages/give`, amount: "0.5" })).toMatchObject({
    status: "confirmed",
  });
  expect(site.posts[1]).toMatchObject({ url: "/api/give?sol=0.5&note=", data: { amount: "0.5" } });
  expect(await node.lamports(site.to)).toBe((3n * SOL) / 2n);

  site.about = { ...DONATE, disabled: true, error: { message: "Ended" } };
  expect(await refusal({ amount: "2" })).toMatch(/is closed.*«Ended»/);
  Object.assign(site, { about: DONATE, network: MAINNET });
  expect(await refusal({ amount: "2" })).toMatch(/^UNSUPPORTED.*this wallet is on devnet/);
  expect(await refusal({ link: link.replace("http:", "https:") })).toMatch(/^FORBIDDEN/);
});

test("a server's transaction is held to the amount, the policy and the approval", async () => {
  const { site, purser, request } = await openSite();
  const link = request("sol=1");
  expect(await purser.refusal("pay_link", { link, amount: "0.9" })).toMatch(/^UNEXPECTED_EFFECTS.*take 1 SOL/);
  const [account, space] = [Keypair.generate(), 10_000];
  const lamports = Number(await node.rent(space));
  site.change = async (transaction, fromPubkey) => {
    const opening = { fromPubkey, newAccountPubkey: account.publicKey, programId: SystemProgram.programId };
    transaction.recentBlockhash = (await node.rpc("getLatestBlockhash")).value.blockhash;
    transaction.add(SystemProgram.createAccount({ ...opening, lamports, space })).partialSign(account);
  };
  expect(await purser.refusal("pay_link", { link, amount: "1" })).toMatch(/^UNEXPECTED_EFFECTS/);

  site.change = () => {};
  purser.setPolicy({ limits: { SOL: { perOperation: "0.5" } } });
  const { operationId } = await purser.call("pay_link", { link });
  await decideAsOwner(purser, operationId);
  site.change = (transaction, owner) => {
    const held = spl.getAssociatedTokenAddressSync(new PublicKey(USDC), owner);
    transaction.add(spl.createApproveInstruction(held, new PublicKey(site.to), owner, 1));
  };
  const again = await purser.call("pay_link", { link });
  expect(again).toMatchObject({ status: "needs_approval", message: expect.stringMatching(/has changed.*delegate/is) });
  expect(await node.lamports(site.to)).toBe(0n);
});

describe("an approval of what no simulation can vouch for covers only those instructions", () => {
  /** The server builds `shown` for the owner, then `swapped`, and from then on `swapped` with a new memo. */
  async function swapAfterApproval({ site, purser, request }, shown, swapped, isUntouched) {
    const input = { link: request("sol=1") };
    const builds = (instructions) => (transaction) =>
      transaction.add(...instructions, ...memoInstructions(newAddress()));
    site.change = builds(shown);
    const { operationId } = await purser.call("pay_link", input);
    await decideAsOwner(purser, operationId);
    site.change = builds(swapped);
    const asked = { status: "needs_approval", message: expect.stringContaining("has changed") };
    expect(await purser.call("pay_link", input)).toMatchObject(asked);
    expect(await isUntouched()).toBe(true);
    await decideAsOwner(purser, operationId);
    expect(await purser.call("pay_link", input)).toMatchObject({ status: "confirmed" });
    expect([await isUntouched(), await node.lamports(site.to)]).toEqual([false, SOL]);
  }

  async function openWithToken(policy) {
    const shop = await openSite();
    const { purser } = shop;
    const mint = await createMint(node, purser.wallet, { program: spl.TOKEN_2022_PROGRAM_ID });
    const [me, account] = [purser.wallet.publicKey, await mint.give(purser.address, 0n)];
    await node.send([spl.createReallocateInstruction(account, me, [spl.ExtensionType.CpiGuard], me)], [purser.wallet]);
    purser.setPolicy(policy);
    const [off, on] = [
      spl.createDisableCpiGuardInstruction(account, me),
      spl.createEnableCpiGuardInstruction(account, me),
    ];
    const isOff = async () =>
      !spl.getCpiGuard(spl.unpackAccount(account, await node.account(account), spl.TOKEN_2022_PROGRAM_ID))?.lockCpi;
    return { ...shop, off, on, isOff };
  }

  test("another call of a program that cannot be decoded", async () => {
    const shop = await openWithToken({ limits: { SOL: { perDay: "10" } } });
    await swapAfterApproval(shop, [shop.off], [shop.on], shop.isOff);
  });

  test("a multisig's burn, made twice", async () => {
    const shop = await openSite();
    const { wallet, setPolicy } = shop.purser;
    const [multisig, mint] = [newAddress(), await createMint(node, node.newWallet())];
    const data = Buffer.concat([Buffer.from([1, 1, 1]), wallet.publicKey.toBytes()], spl.MULTISIG_SIZE);
    node.setAccount(multisig, { lamports: SOL, owner: spl.TOKEN_PROGRAM_ID, data });
    const shared = await mint.give(multisig, 100n);
    const burn = spl.createBurnInstruction(shared, mint.key, new PublicKey(multisig), 5n, [wallet.publicKey]);
    setPolicy({ limits: { SOL: { perDay: "10" } } });
    await swapAfterApproval(shop, [burn], [burn, burn], async () => (await node.tokens(multisig, mint.key)) === 100n);
  });

  test("but a trusted program's call may differ, within the approved payments", async () => {
    const policy = { limits: { SOL: { perOperation: "0.5" } }, trustedPrograms: [spl.TOKEN_2022_PROGRAM_ID] };
    const { site, purser, request, off, on } = await openWithToken(policy);
    const input = { link: request("sol=1") };
    site.change = (transaction) => transaction.add(off);
    const { operationId } = await purser.call("pay_link", input);
    await decideAsOwner(purser, operationId);
    site.to = newAddress();
    expect(await purser.call("pay_link", input)).toMatchObject({ status: "needs_approval" });
    await decideAsOwner(purser, operationId);
    site.change = (transaction) => transaction.add(on);
    expect(await purser.call("pay_link", input)).toMatchObject({ status: "confirmed" });
    expect(await node.lamports(site.to)).toBe(SOL);
  });
});

test("each way of writing a link leads to the same server", () => {
  const url = "https://shop.test/api?id=a%20b";
  const action = `solana-action:${encodeURIComponent(url)}?label=Shop`;
  const blink = (inner) => `https://blinks.test/?action=${encodeURIComponent(inner)}`;
  for (const link of [action, `solana-action:${url}`, blink(action), blink(encodeURIComponent(action))])
    expect(parsePayLink(link)).toEqual({ kind: "action", url });
  for (const link of [newAddress(), "solana-action:data:,a", "solana:https%3A%"])
    expect(() => parsePayLink(link)).toThrow();
});
