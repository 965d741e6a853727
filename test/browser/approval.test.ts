import { randomBytes } from "node:crypto";
import { base58 } from "@scure/base";
import { expect, test } from "vitest";
import { saveOperation } from "../../src/spend/journal/rows.ts";
import { askOwner, standInBrowser } from "../support/desktop.ts";
import { serveLoopback } from "../support/loopback.ts";
import { newAddress, openNode, SOL } from "../support/nodes.ts";
import { decideAsOwner, withJournal } from "../support/owner.ts";
import { audit, button, heading, link, openConsole, openTab, tabTo } from "./support.ts";

const LIMIT = { limits: { SOL: { perOperation: "1" } } };

async function ask(tool, args, policy = LIMIT) {
  const node = await openNode("sandbox");
  const asked = await askOwner(node, policy, tool, args);
  return { ...asked, node, page: await openTab(asked.link) };
}

const amend = ({ purser, operationId }, change) =>
  withJournal(purser, async (journal) => {
    const { approval } = (await journal.entry(operationId)).operation;
    await journal.amendRequest(operationId, approval.id, change);
  });

test("the sheet shows the whole payment, and approving it with the keyboard is enough", async () => {
  const [to, memo] = [newAddress(), '<img src=x onerror="alert(1)"> invoice 17'];
  const { node, purser, page, result } = await ask("transfer", { to, amount: "25", memo });
  const text = await page.text();
  for (const part of ["sandbox", "−25 SOL", "25% of", to, purser.address, "0.000005 SOL", "over the limit of 1", memo])
    expect(text).toContain(part);
  expect(text).toMatch(/lapses in \d+:\d\d/);
  expect(await page.locator("img").count()).toBe(0);
  expect(page.asked.filter((url) => new URL(url).origin !== new URL(page.url()).origin)).toEqual([]);

  await button(page, "Approve").click({ trial: true });
  await tabTo(page, button(page, "Approve"));
  await page.keyboard.press("Enter");
  await heading(page, "Confirmed");
  expect(await result).toMatchObject({ status: "confirmed" });
  expect(await node.lamports(to)).toBe(25n * SOL);
});

test("markup in a token's name stays text, and declining signs nothing", async () => {
  const name = "<script>alert(1)</script>";
  const { node, purser, page, result } = await ask("create_token", { name, symbol: "<b>X</b>" }, {});
  expect(await page.text()).toContain(`«${name}» («<b>X</b>»)`);
  expect(await page.locator("#content script, #content b").count()).toBe(0);
  await button(page, "Decline").click();
  await heading(page, "Declined");
  expect(await result).toMatchObject({ status: "declined" });
  expect(await node.lamports(purser.address)).toBe(100n * SOL);
});

test("another origin can neither post to the page, read it nor frame it, even with its link", async () => {
  const { page, purser } = await ask("transfer", { to: newAddress(), amount: "25" });
  const address = page.url();
  const elsewhere = await serveLoopback((_request, response) =>
    response.setHeader("content-type", "text/html").end(`<iframe src="${address}"></iframe>
        <form method="post" action="${address}"><button name="decision" value="approve">Go</button></form>`),
  );
  const other = await openTab(elsewhere);
  expect(await other.frames()[1].content()).not.toContain("Approve");
  expect(await other.evaluate((url) => fetch(url).then(Boolean, () => "refused"), address)).toBe("refused");
  const [response] = await Promise.all([
    other.waitForResponse((response) => response.request().method() === "POST"),
    button(other, "Go").click(),
  ]);
  expect(response.status()).toBe(403);
  expect((await purser.call("get_operations")).operations).toMatchObject([{ status: "needs_approval" }]);
});

test("the waiting list is live while it has the focus, and whole past 100", async () => {
  const { purser, page, operationId } = await ask("transfer", { to: newAddress(), amount: "25" });
  purser.call("transfer", { to: newAddress(), amount: "60" }).catch(() => {});
  await heading(page, "Waiting for you (1)");
  const second = link(page, /Send 60 SOL/);
  await second.focus();
  await withJournal(purser, async (journal) => {
    const { operation } = await journal.entry(operationId);
    await journal.write(async (query) => {
      for (let copy = 0; copy < 120; copy++) {
        const [id, approval] = [`copy-${copy}`, { ...operation.approval, id: `request-${copy}`, facts: undefined }];
        await saveOperation(query, { ...operation, id, fingerprint: id, approval, createdAt: Date.now() });
      }
    });
  });
  await heading(page, "Waiting for you (121)");
  expect(await link(page, /Review/).count()).toBe(121);
  expect(await second.evaluate((element) => element === document.activeElement)).toBe(true);
  expect(await page.locator(".amount").innerText()).toBe("−25 SOL");
  await decideAsOwner(purser, operationId, false);
  await heading(page, "Declined");
});

test("once the server has stopped, Approve says so and the buttons go dead", async () => {
  const { purser, page } = await ask("transfer", { to: newAddress(), amount: "25" });
  await button(page, "Approve").click({ trial: true });
  // The page must find out from the press itself, and not from its next look at the server.
  await page.route(/request-now|waiting|paused/, () => {});
  await purser.close();
  await button(page, "Approve").click();
  await page.getByRole("alert").getByText("Purser has stopped").waitFor();
  for (const name of ["Approve", "Decline"]) expect(await button(page, name).isDisabled()).toBe(true);
  await audit(page, "stopped");
});

test("with no browser, the result claims no page, and the console decides", async () => {
  const [node, to] = [await openNode("sandbox"), newAddress()];
  const purser = await node.start(standInBrowser(3).settings, { spawn: true });
  purser.setPolicy(LIMIT);
  const { message, received } = await purser.call("transfer", { to, amount: "25" });
  expect(message).not.toMatch(/page|browser/);
  expect(message).toMatch(/`PURSER_HOME=\S+ \/\S+ \S+server\.js .*approve \w+`/);
  expect(received).toBeUndefined();
  const page = await openConsole(purser);
  await link(page, /Send 25 SOL/).click();
  await button(page, "Approve").click();
  await heading(page, "Confirmed");
  expect(await node.lamports(to)).toBe(25n * SOL);
});

test("10,000 payments are paged, largest first, and can be searched", async () => {
  const asked = await ask("transfer", { to: newAddress(), amount: "25" });
  const { page } = asked;
  const payments = Array.from({ length: 10_000 }, (_, index) => ({
    owner: base58.encode(randomBytes(32)),
    token: "SOL",
    amount: `${index + 1}.5`,
  }));
  await amend(asked, (now) => ({ ...now, approval: { ...now.approval, sheet: { ...now.approval.sheet, payments } } }));
  await heading(page, "10,000 payments");
  const rows = page.locator(".payments li");
  expect(await rows.count()).toBe(100);
  expect(await rows.first().innerText()).toContain("10000.5 SOL");

  await link(page, "Next").click();
  await page.getByText("101–200 of 10,000").waitFor();
  await page.getByRole("searchbox").fill(` ${payments[6].owner.slice(0, 12).toLowerCase()} `);
  await page.keyboard.press("Enter");
  await page.getByText("1–1 of 1 found").waitFor();
  expect(await rows.innerText()).toMatch(new RegExp(`${payments[6].owner}.*\\b7.5 SOL`, "s"));
});
