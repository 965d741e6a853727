import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openMainnet } from "../support/mainnet.ts";
import { newAddress } from "../support/nodes.ts";
import { startPurser } from "../support/purser.ts";
import { audit, button, heading, link, openConsole, openTab, tabTo } from "./support.ts";

const mainnet = await openMainnet();
const saved = (page) => page.getByRole("status").getByText("Saved").waitFor();
const readJson = ({ home }, name) => JSON.parse(readFileSync(join(home, name), "utf8"));
const toolSwitch = (page, name) => page.getByRole("switch", { name, exact: true });

async function press(page, control, key = "Enter") {
  await tabTo(page, control);
  await page.keyboard.press(key);
}

test("the limits form starts from a sensible policy, says what it does, and binds the running server", async () => {
  const purser = await mainnet.start({}, null);
  const page = await openConsole(purser);
  expect(await page.text()).toContain("No limits are saved yet, so every operation waits for you.");
  await press(page, page.getByRole("navigation").getByRole("link", { name: "Limits" }));
  await heading(page, "Limits");
  expect(await page.text()).toContain(
    "up to $50.00 at a time and $200.00 a day in all (and within that, 0.5 SOL at a time and 2 SOL a day), to anyone.",
  );
  await audit(page, "limits");

  await page.getByLabel("Per operation 1").fill("1,000");
  await press(page, page.getByLabel("Outside these rules"), "ArrowDown");
  await press(page, button(page, "Save limits"));
  const wrong = page.locator("[aria-invalid=true]:focus");
  expect(await wrong.inputValue()).toBe("1,000");
  expect(await page.locator(`#${await wrong.getAttribute("aria-describedby")}`).innerText()).toContain(
    "Enter a plain number",
  );
  expect(await page.text()).not.toContain("limits.SOL");
  await audit(page, "limits-mistake");

  await wrong.fill("0,25");
  await page.getByLabel("Tokens that a swap may buy").fill("SOL, USDC");
  await page.getByText("Limits for each caller").click();
  for (const [label, value] of [
    ["Caller 1", "oauth:research-bot"],
    ["Its token 1", "USD"],
    ["Its most a day 1", "5"],
  ])
    await page.getByLabel(label).fill(value);
  await page.shows(
    /0.25 SOL at a time.*only SOL and USDC. oauth:research-bot is also held to \$5.00 a day.*is refused/,
  );
  const posts = () => page.asked.filter((url) => url.endsWith("/limits")).length;
  const before = posts();
  await button(page, "Save limits").dblclick();
  await saved(page);
  expect(posts()).toBe(before + 1);
  expect(readJson(purser, "policy.json")).toEqual({
    version: 1,
    limits: { SOL: { perOperation: "0.25", perDay: "2" }, USD: { perOperation: "50", perDay: "200" } },
    callers: { "oauth:research-bot": { limits: { USD: { perDay: "5" } } } },
    buy: ["SOL", "USDC"],
    overLimit: "refuse",
  });
  await audit(page, "limits-saved");
  expect(await purser.refusal("transfer", { to: newAddress(), amount: "0.3" })).toContain("over the limit of 0.25");

  purser.setPolicy({ limits: { USDC: { perDay: "7" } } });
  await button(page, "Save limits").click();
  await page.getByRole("alert").getByText("has changed since").waitFor();
  for (const name of ["limits", "wallet"]) {
    await page.open(name);
    expect(await page.text()).toContain("Every operation waits for you, however small");
  }
});

test("a switch works at once, an older tab cannot undo it, and the page says what can still pay", async () => {
  const purser = await mainnet.start({ PURSER_TOOLSETS: "" });
  const page = await openConsole(purser);
  await page.open("tools");
  const older = await openTab(page.url());
  const { tools } = await purser.client.listTools();
  expect(await page.getByRole("switch", { checked: true }).count()).toBe(tools.length);
  await press(page, toolSwitch(page, "transfer"), "Space");
  await page.getByLabel("All of solana-pay").check();
  await button(page, "Save tools").dblclick();
  await saved(page);
  const paying = await page.locator("#paying code").allInnerTexts();
  expect(paying).toEqual(expect.arrayContaining(["batch_transfer", "swap"]));
  expect(paying).not.toContain("transfer");
  await audit(page, "tools");

  await button(older, "Save tools").click();
  await older.getByRole("alert").getByText("Nothing was saved").waitFor();
  expect(await toolSwitch(older, "transfer").isChecked()).toBe(false);
  const to = newAddress();
  expect(await purser.refusal("transfer", { to, amount: "1" })).toContain("transfer is off");
  await purser.refusal("batch_transfer", { cvs: `${to},1` });
  await purser.refusal("burn_tokens", { token: `${"abandon ".repeat(11)}about`, amount: "1" });
  await link(page, "Journal").click();
  await page.shows(
    new RegExp(`burn_tokens.*seed phrase.*batch_transfer.*cvs.*amount 1, to ${to}.*transfer is off`, "s"),
  );
  expect(await page.text()).not.toContain("abandon");

  const path = join(purser.home, "tools.json");
  writeFileSync(path, readFileSync(path, "utf8").replace("true\n", "true,\n"));
  await page.open("tools");
  await page.getByRole("alert").getByText("damaged").waitFor();
  await button(page, "Save tools").click();
  await saved(page);
  const names = (await (await startPurser(purser.env)).client.listTools()).tools.map(({ name }) => name);
  expect(names).toEqual(expect.arrayContaining(["create_payment_request", "check_payment", "batch_transfer"]));
  expect(names).not.toContain("transfer");
});
