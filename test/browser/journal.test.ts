import { SystemProgram } from "@solana/web3.js";
import { expect, test } from "vitest";
import { csvOf, newRows } from "../payments/batch-support.ts";
import { runPiped } from "../support/desktop.ts";
import { createToken, openMainnet } from "../support/mainnet.ts";
import { newAddress, SOL } from "../support/nodes.ts";
import { withJournal } from "../support/owner.ts";
import { audit, button, heading, link, openConsole } from "./support.ts";

const mainnet = await openMainnet();
const { node, usdc, relay } = mainnet;
const entries = (page) => page.locator(".journal > li");

test("an interrupted payout shows the rows and amount paid and left, and each row can be found", async () => {
  const purser = await mainnet.start();
  const rows = newRows(120).map(({ to }, index) => ({ to, units: index >= 20 && index < 40 ? SOL : SOL / 100n }));
  const pay = () => purser.call("batch_transfer", { csv: csvOf(rows) });
  const drain = { fromPubkey: purser.wallet.publicKey, toPubkey: mainnet.issuer.publicKey, lamports: 90n * SOL };
  let drained;
  relay.fault = async ({ method }) => {
    if (method !== "sendTransaction") return;
    drained ??= node.send([SystemProgram.transfer(drain)], [purser.wallet]);
    await drained;
  };
  expect(await pay()).toMatchObject({ status: "failed", paid: 100 });
  relay.fault = undefined;
  const logged = async () => JSON.parse((await runPiped(purser.env, ["log", "--json"])).stdout)[0];
  expect(await logged()).toMatchObject({
    details: { paid: 100 },
    payout: { left: { rows: 20, amounts: { SOL: "20" } } },
  });

  const page = await openConsole(purser);
  await page.open("journal");
  expect(await entries(page).innerText()).toMatch(/Partly done.*100 of 120 paid: 1 SOL\. 20 left: 20 SOL\./s);
  await link(page, "All 120 payments").click();
  await heading(page, "120 payments");
  expect(await page.locator(".payments li", { hasText: "Failed" }).count()).toBe(20);
  await page.getByRole("searchbox").fill(rows[25].to);
  await page.keyboard.press("Enter");
  await page.waitForURL(/counterparty/);
  await audit(page, "operation");

  node.fund(purser.address);
  expect(await pay()).toMatchObject({ status: "confirmed", paid: 120 });
  await page.shows(/Pay 120 rows: 21 SOL in all.*120 of 120 paid: 21 SOL\./s);
  expect(await logged()).toMatchObject({ details: { paid: 120 }, payout: { paid: { amounts: { SOL: "21" } } } });
  await page.open(`operation?id=${(await logged()).operationId}`);
  await link(page, "Next").click();
  await page.waitForURL(/after/);
  expect(await page.locator(".payments li").count()).toBe(20);
});

test("the journal is searched by address, token, status and date, and names the wallet, rent and tokens", async () => {
  const purser = await mainnet.start();
  await usdc.give(purser.address, 5_000_000_000n);
  const mint = await createToken(mainnet, purser, "Harbour Coin", "HRB");
  purser.setPolicy({
    limits: { SOL: { perDay: "50" }, USDC: { perDay: "5000" }, [mint]: { perDay: "900" } },
    maxPriceImpactPercent: 100,
  });
  const [printer, rows] = [newAddress(), newRows(30)];
  const paid = await purser.call("transfer", { to: printer, amount: "320", token: "USDC", memo: "Invoice 16" });
  await purser.call("batch_transfer", { csv: csvOf(rows) });
  await purser.call("transfer", { to: newAddress(), amount: "40", token: mint });
  await mainnet.offer(usdc, 150_000_000n);
  await purser.call("swap", { from: "SOL", to: "USDC", amount: "1" });
  await purser.refusal("transfer", { to: printer, amount: "500" });

  const page = await openConsole(purser);
  await page.open("journal");
  for (const part of [`Wallet ${purser.address}`, "rent deposit 0.00203928 SOL", "Send 40 of «HRB»"])
    expect(await page.text()).toContain(part);
  const explorer = link(page, `Explorer ${paid.signature.slice(0, 4)}`);
  expect(await explorer.getAttribute("href")).toBe(`https://explorer.solana.com/tx/${paid.signature}`);
  expect(await explorer.getAttribute("rel")).toBe("noreferrer");
  await audit(page, "journal");

  async function search(typed) {
    await page.open("journal");
    for (const [label, value] of Object.entries(typed)) {
      const control = page.getByLabel(label, { exact: true });
      await (label === "Status" ? control.selectOption(value) : control.fill(value));
    }
    await button(page, "Search").click();
    await page.waitForURL(/status=/);
    return entries(page).allInnerTexts();
  }
  const has = (...parts) => parts.map((part) => expect.stringMatching(part));
  expect(await search({ Address: rows[17].to })).toEqual(has(new RegExp(`${rows[17].to}.*0.001000017 SOL`, "s")));
  await audit(page, "journal-search");
  expect(await search({ Address: printer })).toEqual(has(/Refused/, /Invoice 16/));
  expect(await search({ Token: "usdc" })).toEqual(has(/Swap 1 SOL/, /Invoice 16/));
  expect(await search({ Address: printer, Status: "Confirmed" })).toEqual(has(/Invoice 16/));
  expect(await search({ To: "2020-01-01" })).toEqual([]);
  expect(await search({ From: "2020-01-01" })).toHaveLength(6);
  await search({ Address: "the printer" });
  expect(await page.locator("#counterparty-error").innerText()).toContain("not a Solana address");

  await withJournal(purser, async (journal) => {
    const { operation } = await journal.entry(paid.operationId);
    const later = { ...operation, summary: "Pay «<img src=x>».", createdAt: Date.now() };
    for (let id = 0; id < 50; id++) await journal.recordRefusal({ ...later, id: `later-${id}` });
  });
  await page.open("journal");
  expect(await page.getByText("«<img src=x>»").count()).toBe(50);
  await link(page, "Older").click();
  await page.waitForURL(/before/);
  expect(await entries(page).count()).toBe(6);
});

test("with only the console running, a pending payment and the balance follow the chain", async () => {
  const [purser, to] = [await mainnet.start({ PURSER_WAIT_SECONDS: "6" }), newAddress()];
  const page = await openConsole(purser);
  relay.fault = ({ method }) => (method === "sendTransaction" ? { result: "1".repeat(64) } : undefined);
  expect((await purser.call("transfer", { to, amount: "7" })).status).toBe("pending");
  await purser.close();
  await page.shows(/\$15,000.00\s+100\b.*Pending/s);
  relay.fault = undefined;
  await page.shows(/\s92\.99\d+\b.*Confirmed/s);
  expect(await node.lamports(to)).toBe(7n * SOL);
});

test("a swap that landed worse than simulated is shown until the owner marks it as seen", async () => {
  const purser = await mainnet.start({}, { limits: { SOL: { perDay: "5" }, USDC: { perDay: "10" } } });
  const user = purser.wallet.publicKey;
  await usdc.give(user, 100_000_000n);
  const taking = await mainnet.takingSol(user, 12_000_000n);
  await mainnet.offer(mainnet.sol, SOL, { terms: ({ calls }) => void calls.push(taking) });
  const sell = (amount) => purser.call("swap", { from: "USDC", to: "SOL", amount });
  expect((await sell("1")).status).toBe("confirmed");

  const page = await openConsole(purser);
  await page.shows(/landed worse.*It cost 0\.007 SOL more/s);
  await audit(page, "shortfall");
  await button(page, "Mark as seen").click();
  await button(page, "Mark as seen").waitFor({ state: "detached" });
  await mainnet.offer(mainnet.sol, SOL);
  expect((await sell("0.1")).status).toBe("confirmed");
});
