import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startConsole } from "../support/desktop.ts";
import { newAddress, openNode, SOL } from "../support/nodes.ts";
import { withJournal } from "../support/owner.ts";
import { startPurser } from "../support/purser.ts";
import { button, heading, openTab, photograph, tabTo } from "./support.ts";

async function start(prepare = async () => {}) {
  const node = await openNode("sandbox");
  const purser = await node.start({ PURSER_TOOLSETS: "" });
  await prepare(purser);
  const page = await openTab((await startConsole(purser.env)).ticket, { viewport: { width: 1000, height: 510 } });
  const press = async (control, key = "Enter") => {
    await tabTo(page, control);
    await page.keyboard.press(key);
  };
  const visit = async (name) => {
    await press(page.getByRole("navigation").getByRole("link", { name }));
    await heading(page, name);
    await page.waitForLoadState();
  };
  return { node, purser, page, press, visit };
}

test("the owner sees balances and budget, approves what waits, and finds it in the journal", async () => {
  const to = newAddress();
  let mint;
  const { node, purser, page, press, visit } = await start(async (purser) => {
    ({ mint } = await purser.call("create_token", { name: "Harbour Coin", symbol: "HRB", initialSupply: "1000000" }));
    purser.setPolicy({ limits: { SOL: { perOperation: "5", perDay: "10" }, [mint]: { perDay: "5000" } } });
    await purser.call("transfer", { to: newAddress(), amount: "3.5" });
    await purser.call("transfer", { to: newAddress(), amount: "1200", token: mint });
    await purser.refusal("transfer", { to, amount: "500" });
  });
  const pay = () => purser.call("transfer", { to, amount: "25", memo: "Invoice 17" });
  await pay();
  await heading(page, "Waiting for you (1)");
  const { amount } = await purser.call("get_balance");
  for (const part of [purser.address, amount, "Harbour Coin", mint, "998800", "1200 of 5000", "3800 left"])
    expect(await page.text()).toContain(part);
  await photograph(page, "console");

  await press(page.getByRole("link", { name: /Send 25 SOL/ }));
  await button(page, "Approve").click();
  await heading(page, "Approved");
  const { signature } = await pay();
  expect(await node.lamports(to)).toBe(25n * SOL);
  await visit("Journal");
  const lines = await page.getByRole("listitem").allInnerTexts();
  expect(lines[0]).toMatch(new RegExp(`confirmed.*Send 25 SOL.*decided at the page.*${signature}`, "s"));
  expect(lines[1]).toMatch(/refused.*INSUFFICIENT_FUNDS/s);
  await photograph(page, "journal");
});

test("the journal pages, keeps markup as text, and links a public network's signatures to the explorer", async () => {
  let paid;
  const { page, visit } = await start(async (purser) => {
    paid = await purser.call("transfer", { to: newAddress(), amount: "1", memo: "<img src=x>" });
    await withJournal(purser, async (journal) => {
      const { operation } = await journal.entry(paid.operationId);
      await journal.recordRefusal({ ...operation, network: "devnet" });
      for (let id = 0; id < 50; id++) await journal.recordRefusal({ ...operation, id: `later-${id}` });
    });
  });
  await visit("Journal");
  expect(await page.getByText("«<img src=x>»").count()).toBe(50);
  await page.getByRole("link", { name: "Older" }).click();
  const link = page.getByRole("link", { name: paid.signature });
  expect(await link.getAttribute("href")).toBe(`https://explorer.solana.com/tx/${paid.signature}?cluster=devnet`);
  expect(await link.getAttribute("rel")).toBe("noreferrer");
});

test("limits typed at the keyboard bind the running server, and a mistake loses nothing", async () => {
  const { purser, page, press, visit } = await start();
  await visit("Limits");
  await tabTo(page, page.getByLabel("Token 1"));
  for (const typed of ["SOL", "1,000", "2"]) {
    await page.keyboard.type(typed);
    await page.keyboard.press("Tab");
  }
  await press(page.getByLabel("Outside these rules"), "ArrowDown");
  await press(button(page, "Save limits"));
  await page.getByRole("alert").getByText("ambiguous").waitFor();
  expect(await page.getByLabel("Per day 1").inputValue()).toBe("2");

  await page.getByLabel("Per operation 1").fill("0,5");
  await page.keyboard.press("Enter");
  await page.getByRole("status").getByText("Saved").waitFor();
  await photograph(page, "limits");
  expect(JSON.parse(readFileSync(join(purser.home, "policy.json"), "utf8"))).toEqual({
    version: 1,
    limits: { SOL: { perOperation: "0.5", perDay: "2" } },
    overLimit: "refuse",
  });
  expect(await purser.refusal("transfer", { to: newAddress(), amount: "1" })).toContain("over the limit of 0.5");

  purser.setPolicy({ limits: { SOL: { perDay: "7" } } });
  await button(page, "Save limits").click();
  await page.getByRole("alert").getByText("has changed since").waitFor();
  expect((await purser.call("get_wallet")).limits).toMatchObject([{ perDay: "7" }]);
});

test("switches turn a tool off at once, and a toolset on for the next start", async () => {
  const { purser, page, press, visit } = await start();
  await visit("Tools");
  const { tools } = await purser.client.listTools();
  expect(await page.getByRole("switch", { checked: true }).count()).toBe(tools.length);
  expect(await page.text()).toContain(tools[0].description);
  await press(page.getByRole("switch", { name: "transfer", exact: true }), "Space");
  await press(page.getByLabel("All of solana-pay"), "Space");
  await press(button(page, "Save tools"));
  await page.getByRole("status").getByText("Saved").waitFor();
  await photograph(page, "tools");

  expect(await purser.refusal("transfer", { to: newAddress(), amount: "1" })).toContain("transfer is off");
  const names = (await (await startPurser(purser.env)).client.listTools()).tools.map(({ name }) => name);
  expect(names).toEqual(expect.arrayContaining(["create_payment_request", "check_payment", "batch_transfer"]));
  expect(names).not.toContain("transfer");
});

test("every page follows light and dark, and fits a narrow window", async () => {
  const { page, visit } = await start((purser) => purser.call("transfer", { to: newAddress(), amount: "1" }));
  await page.setViewportSize({ width: 380, height: 700 });
  for (const name of ["Journal", "Limits", "Tools", "Wallet"]) {
    await visit(name);
    expect(await page.evaluate(() => document.documentElement.scrollWidth), name).toBe(380);
  }
  const red = async (colorScheme) => {
    await page.emulateMedia({ colorScheme });
    return page.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)));
  };
  expect(await red("light")).toBeGreaterThan(200);
  expect(await red("dark")).toBeLessThan(50);
});
