import { randomBytes } from "node:crypto";
import { base58 } from "@scure/base";
import { expect, test } from "vitest";
import { standInBrowser } from "../support/desktop.ts";
import { serveLoopback } from "../support/loopback.ts";
import { newAddress, openNode, SOL } from "../support/nodes.ts";
import { decideAsOwner, withJournal } from "../support/owner.ts";
import { button, heading, openTab, photograph, tabTo } from "./support.ts";

async function ask(tool, args, policy = { limits: { SOL: { perOperation: "1" } } }) {
  const [node, desktop] = [await openNode("sandbox"), standInBrowser()];
  const purser = await node.start(desktop.settings, { spawn: true });
  purser.setPolicy(policy);
  const repeat = () => purser.call(tool, args);
  const { operationId, status } = await repeat();
  expect(status).toBe("needs_approval");
  return { node, purser, repeat, operationId, page: await openTab(desktop.links()[0]) };
}

test("the sheet shows the whole payment, and the keyboard approves it", async () => {
  const [to, memo] = [newAddress(), '<img src=x onerror="alert(1)"> invoice 17'];
  const { node, purser, page, repeat } = await ask("transfer", { to, amount: "25", memo });
  const text = await page.text();
  for (const part of ["sandbox", "−25 SOL", "25% of", to, purser.address, "0.000005 SOL", "over the limit of 1", memo])
    expect(text).toContain(part);
  expect(text).toMatch(/lapses in \d+:\d\d/);
  expect(await page.locator("img").count()).toBe(0);
  expect(page.asked.filter((url) => new URL(url).origin !== new URL(page.url()).origin)).toEqual([]);

  await button(page, "Approve").click({ trial: true });
  await photograph(page, "approval");
  await tabTo(page, button(page, "Approve"));
  await page.keyboard.press("Enter");
  await heading(page, "Approved");
  expect(await node.lamports(to)).toBe(0n);
  expect(await repeat()).toMatchObject({ status: "confirmed" });
  expect(await node.lamports(to)).toBe(25n * SOL);
  await heading(page, "Confirmed");
  await photograph(page, "confirmed");
});

test("markup in a token's name stays text, and declining signs nothing", async () => {
  const name = "<script>alert(1)</script>";
  const { node, purser, page, repeat } = await ask("create_token", { name, symbol: "<b>X</b>" }, {});
  expect(await page.text()).toContain(`«${name}» («<b>X</b>»)`);
  expect(await page.locator("main script, main b").count()).toBe(0);
  await button(page, "Decline").click();
  await heading(page, "Declined");
  expect(await repeat()).toMatchObject({ status: "declined" });
  expect(await node.lamports(purser.address)).toBe(100n * SOL);
});

test("another origin can neither post to the page, read it nor frame it, even with its link", async () => {
  const { page, repeat } = await ask("transfer", { to: newAddress(), amount: "25" });
  const link = page.url();
  const elsewhere = await serveLoopback((_request, response) =>
    response.setHeader("content-type", "text/html").end(`<iframe src="${link}"></iframe>
        <form method="post" action="${link}"><button name="decision" value="approve">Go</button></form>`),
  );
  const other = await openTab(elsewhere);
  expect(await other.frames()[1].content()).not.toContain("Approve");
  expect(await other.evaluate((url) => fetch(url).then(Boolean, () => "refused"), link)).toBe("refused");
  const [response] = await Promise.all([
    other.waitForResponse((response) => response.request().method() === "POST"),
    button(other, "Go").click(),
  ]);
  expect(response.status()).toBe(403);
  expect(await repeat()).toMatchObject({ status: "needs_approval" });
});

test("the page follows later requests, a decision made elsewhere and the server's end", async () => {
  const { purser, page, operationId } = await ask("transfer", { to: newAddress(), amount: "25" });
  await purser.call("transfer", { to: newAddress(), amount: "60" });
  await heading(page, "Waiting for you (1)");
  expect(await page.locator(".amount").innerText()).toBe("−25 SOL");
  await decideAsOwner(purser, operationId, false);
  await heading(page, "Declined");
  await page.getByRole("link", { name: /Send 60 SOL/ }).click();
  await page.getByText("60% of").waitFor();
  await purser.close();
  await page.getByText("lost touch").waitFor();
});

test("10,000 payments are paged, largest first, and can be searched", async () => {
  const { purser, page, operationId } = await ask("transfer", { to: newAddress(), amount: "25" });
  const payments = Array.from({ length: 10_000 }, (_, index) => ({
    owner: base58.encode(randomBytes(32)),
    token: "SOL",
    amount: `${index + 1}.5`,
  }));
  await withJournal(purser, async (journal) => {
    const { approval } = (await journal.entry(operationId)).operation;
    const sheet = { ...approval.sheet, payments };
    const warnings = ["Two rows pay the same address."];
    await journal.amendRequest(operationId, approval.id, (now) => ({
      ...now,
      warnings,
      approval: { ...approval, sheet },
    }));
  });
  await page.reload();
  await heading(page, "10,000 payments");
  const rows = page.locator("tbody tr");
  expect(await rows.count()).toBe(100);
  expect(await rows.first().innerText()).toContain("10000.5 SOL");
  expect(await page.text()).toContain("Two rows pay the same address.");
  await photograph(page, "batch");

  await page.getByRole("link", { name: "Next" }).click();
  await page.getByText("101–200 of 10,000").waitFor();
  await page.getByRole("searchbox").fill(` ${payments[6].owner.slice(0, 12).toLowerCase()} `);
  await page.keyboard.press("Enter");
  await page.getByText("1–1 of 1 found").waitFor();
  expect(await rows.innerText()).toMatch(new RegExp(`${payments[6].owner}\\s+7.5 SOL`));
});
