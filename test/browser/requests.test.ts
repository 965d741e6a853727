import { SystemProgram } from "@solana/web3.js";
import { expect, test } from "vitest";
import { newRows } from "../payments/batch-support.ts";
import { createToken, openMainnet, validator } from "../support/mainnet.ts";
import { newAddress, SOL } from "../support/nodes.ts";
import { audit, button, heading, link, openConsole } from "./support.ts";

const mainnet = await openMainnet();
const { node, usdc } = mainnet;
const LIMITS = { limits: { SOL: { perOperation: "1", perDay: "5" }, USDC: { perOperation: "500", perDay: "2000" } } };

async function review(page, name) {
  await page.open("wallet");
  await link(page, name).first().click();
  await heading(page, "Approve this operation?");
  return page.locator("article").innerText();
}

test("each kind of request says what leaves, to whom, for how many dollars, and whether it can be undone", async () => {
  const purser = await mainnet.start();
  await usdc.give(purser.address, 48_250_000_000n);
  const mint = await createToken(mainnet, purser, "Harbour Coin", "HRB");
  purser.setPolicy(LIMITS);
  const [printer, stranger] = [newAddress(), newAddress()];
  await purser.call("transfer", { to: printer, amount: "320", token: "USDC", memo: "Invoice 16" });
  await mainnet.offer(usdc, 1_497_000_000n);
  const payroll = newRows(250).map(({ to }, row) => `${to},${20 + (row % 40)}.5`);
  const calls = [
    ["transfer", { to: printer, amount: "1250", token: "USDC", memo: "Invoice 17" }],
    ["transfer", { to: stranger, amount: "123456.789012", token: mint }],
    ["stake_sol", { amount: "20", validator }],
    ["swap", { from: "SOL", to: "USDC", amount: "10" }],
    ["batch_transfer", { csv: payroll.join("\n"), token: "USDC" }],
  ];
  for (const [tool, input] of calls) expect((await purser.call(tool, input)).status).toBe("needs_approval");
  const page = await openConsole(purser);
  for (const part of ["Waiting for you (5)", "$47,930.00", "«Harbour Coin»", "320 of 2000", "1680 left"])
    expect(await page.text()).toContain(part);
  await audit(page, "wallet");
  await page.setViewportSize({ width: 760, height: 700 });

  const payment = await review(page, /Send 1250 USDC/);
  for (const part of ["real money", "−1250 USDC", "about $1,250.00", printer, "only whoever is paid"])
    expect(payment).toContain(part);
  expect(payment).toMatch(/\npaid before/);
  await button(page, "Approve").click({ trial: true });
  await audit(page, "sheet-payment");

  const token = await review(page, /«HRB»/);
  for (const part of ["−123456.789012 «HRB»", mint, "a name that its creator chose", "not paid before"])
    expect(token).toContain(part);
  expect(token).toMatch(/Deposit\s+0.002\d+ SOL about \$0.3\d\s+Rent for 1 account opened for the recipient/);
  await audit(page, "sheet-token");

  const stake = await review(page, /Stake 20 SOL/);
  expect(stake).toMatch(/Set aside, and still yours\s+20 SOL\s+about \$3,000.00.*Yes\. Nobody is paid/s);
  expect(stake).not.toMatch(/Leaves the wallet|They get/);
  await audit(page, "sheet-stake");

  expect(await review(page, /Swap 10 SOL/)).toMatch(
    /−10 SOL\s+about \$1,500.00.*Arrives, at least\s+\+14\d\d[.\d]* USDC/s,
  );
  await audit(page, "sheet-swap");

  const payout = await review(page, /Pay 250 rows/);
  expect(payout).toMatch(/250 payments.*1–100 of 250.*Rent for 250 accounts/s);
  await audit(page, "sheet-payout");

  purser.setPolicy({ limits: { USDC: { perDay: "1" } } });
  purser.call("create_token", { name: "Pier Pass", symbol: "PIER", initialSupply: "500" }).catch(() => {});
  await link(page, /Create token/).waitFor();
  const made = await review(page, /Create token/);
  expect(made).toMatch(/Deposit.*account of yours.*Deposit.*does not come back/s);
  expect(made).not.toMatch(/payments|They get/);
  await audit(page, "sheet-new-token");
});

test("an equal request names the first, whose approval is shown and can be taken back", async () => {
  const [purser, to] = [await mainnet.start({}, LIMITS), newAddress()];
  const first = await purser.call("transfer", { to, amount: "3", idempotencyKey: "one" });
  const second = await purser.call("transfer", { to, amount: "3", idempotencyKey: "two" });
  expect(second.message).toContain(first.operationId);
  await purser.close();

  const page = await openConsole(purser);
  await review(page, /Send 3 SOL/);
  await button(page, "Approve").click();
  await heading(page, "Approved");
  await audit(page, "approved");
  await link(page, /Review/).click();
  await page.shows(`Operation ${first.operationId} has already asked for the same`);
  await button(page, "Decline").click();
  await heading(page, "Declined");
  await heading(page, "Approved, and not yet sent (1)");
  await audit(page, "declined");
  await button(page, "Take back").click();
  await page.waitForURL(new RegExp(first.operationId));
  await heading(page, "Declined");

  const again = await mainnet.start({ PURSER_HOME: purser.home }, LIMITS, { wallet: purser.wallet });
  expect((await again.call("transfer", { to, amount: "3", idempotencyKey: "one" })).status).toBe("declined");
  expect(await node.lamports(to)).toBe(0n);
});

test("a pause holds an approved request, and its page then shows the refusal that ends it", async () => {
  const [purser, to] = [await mainnet.start({}, LIMITS), newAddress()];
  await purser.call("transfer", { to, amount: "60" });
  const page = await openConsole(purser);
  await button(page, "Pause signing").click();
  await page.shows("Signing is paused");
  expect(await purser.refusal("transfer", { to, amount: "0.1" })).toContain("paused");
  await audit(page, "paused");
  await review(page, /Send 60 SOL/);
  await button(page, "Approve").click();
  await heading(page, "Approved");
  const request = page.url();

  const drain = { fromPubkey: purser.wallet.publicKey, toPubkey: mainnet.issuer.publicKey, lamports: 90n * SOL };
  await node.send([SystemProgram.transfer(drain)], [purser.wallet]);
  await button(page, "Resume signing").click();
  await heading(page, "Wallet");
  await page.goto(request);
  await heading(page, "Refused");
  expect(await page.text()).toMatch(/nothing was sent\. .*9\.99/);
  await audit(page, "refused");
  expect(await node.lamports(to)).toBe(0n);
});
