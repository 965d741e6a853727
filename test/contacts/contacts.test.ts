import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { describeRequest } from "../../src/owner/request.ts";
import { requestText } from "../../src/owner/request-text.ts";
import { backUp, restore } from "../../src/spend/journal/backup.ts";
import { readContacts } from "../../src/spend/journal/contacts.ts";
import { HAS_TERMINAL, runInTerminal, runPiped, startConsole } from "../support/desktop.ts";
import { newAddress, openNode, SOL } from "../support/nodes.ts";
import { withJournal } from "../support/owner.ts";
import { runExamples, testEnv } from "../support/purser.ts";
import { approve, setContacts } from "./support.ts";

const node = await openNode("sandbox");

const sheetOf = (purser, { operationId }) =>
  withJournal(purser, async (journal) =>
    requestText(await describeRequest(journal, (await journal.entry(operationId)).operation)),
  );

test("a saved name waits for the owner, then pays once by name or address, and is shown", async () => {
  const [purser, shop] = [await node.start(), newAddress()];
  const asked = await purser.call("save_contact", { name: "Print Shop", address: shop });
  expect(asked.status).toBe("needs_approval");
  expect(await purser.refusal("transfer", { to: "Print Shop", amount: "1" })).toContain("not a Solana address");
  expect(await approve(purser, asked)).toBe("confirmed");

  const contacts = [{ name: "Print Shop", address: shop }];
  const paid = await purser.call("transfer", { to: " print  SHOP", amount: "1" });
  expect(paid).toMatchObject({ status: "confirmed", to: shop, contacts });
  expect(await purser.call("transfer", { to: shop, amount: "1" })).toMatchObject({ duplicate: true, contacts });
  for (const to of ["Prnt Shop", "print", "Рrint Shop"])
    expect(await purser.refusal("transfer", { to, amount: "2" })).toContain('Close to it: "Print Shop"');
  expect(await node.lamports(shop)).toBe(SOL);

  expect(await purser.call("list_contacts", { query: "print" })).toMatchObject({ contacts, total: 1 });
  expect(await purser.call("get_activity", {})).toMatchObject({ contacts });
  const { operations } = await purser.call("get_operations", { counterparty: "print shop" });
  expect(operations.map(({ tool }) => tool)).toEqual(["transfer", "save_contact"]);
  const log = await runPiped(purser.env, ["log", "--counterparty", "print shop"]);
  expect(log.stdout).toContain(`${shop} (contact "Print Shop")`);
  await runExamples(purser, ["list_contacts", "save_contact"]);
});

test("of two requests that race, the second neither passes for the first nor replaces it unseen", async () => {
  const purser = await node.start();
  const ask = (name) => purser.call("save_contact", { name, address: newAddress() });
  const [first, twin, same] = [await ask("Bill"), await ask("BiIl"), await ask("bill")];
  expect(await approve(purser, first)).toBe("confirmed");
  expect(await approve(purser, twin)).toBe("refused");
  expect(await approve(purser, same)).toBe("needs_approval");
  expect(await sheetOf(purser, same)).toContain(`Change what "bill" means: it is ${first.address}`);
  expect((await purser.call("list_contacts", { query: "bill" })).contacts).toEqual([
    { name: "Bill", address: first.address },
  ]);
});

test("a name that changes pays neither twice nor someone whom the owner did not see", async () => {
  const [purser, old, fresh] = [await node.start(), newAddress(), newAddress()];
  await setContacts(purser, { Landlord: old });
  const calls = [{ amount: "1" }, { amount: "2", idempotencyKey: "rent" }].map((call) => ({ to: "Landlord", ...call }));
  for (const call of calls) await purser.call("transfer", call);
  purser.setPolicy({ limits: { SOL: { perOperation: "2.5" } } });
  const waiting = await purser.call("transfer", { to: "Landlord", amount: "3" });
  expect(await sheetOf(purser, waiting)).toContain(`To ${old} (contact "Landlord")`);

  await setContacts(purser, { Landlord: fresh });
  expect(await approve(purser, waiting)).toBe("refused");
  expect(await sheetOf(purser, await purser.call("transfer", calls[0]))).toContain(`used to mean ${old}`);
  expect(await purser.refusal("transfer", calls[1])).toContain("KEY_REUSED");
  expect([await node.lamports(old), await node.lamports(fresh)]).toEqual([3n * SOL, 0n]);
});

test("a name that changes twice in a day does not pay again unasked", async () => {
  const [purser, old, mistaken, fresh] = [await node.start(), newAddress(), newAddress(), newAddress()];
  const pay = () => purser.call("transfer", { to: "Landlord", amount: "1" });
  await setContacts(purser, { Landlord: old });
  await pay();
  for (const Landlord of [mistaken, fresh]) await setContacts(purser, { Landlord });
  const repeat = await pay();
  expect(await node.lamports(fresh)).toBe(0n);
  expect(await sheetOf(purser, repeat)).toContain(`used to mean ${old}`);
});

test("the policy takes names, and a change of one never widens it unseen", async () => {
  const [purser, baker] = [await node.start(), newAddress()];
  const { mint } = await purser.call("create_token", {
    name: "Points",
    symbol: "PTS",
    initialSupply: "100",
    decimals: 0,
  });
  await setContacts(purser, { Baker: baker, Stranger: newAddress(), "Shop Points": mint });
  const limits = { SOL: { perDay: "5" }, "shop points": { perOperation: "10" } };
  purser.setPolicy({ limits, recipients: ["baker"], buy: ["Shop Points"], overLimit: "refuse" });
  const payment = { to: "Baker", token: "Shop Points" };
  expect((await purser.call("transfer", { ...payment, amount: "10" })).status).toBe("confirmed");
  expect(await purser.refusal("transfer", { ...payment, amount: "11" })).toContain("POLICY_REFUSED");
  expect(await purser.refusal("transfer", { to: "Stranger", amount: "1" })).toContain("POLICY_REFUSED");

  const change = await purser.call("save_contact", { name: "Baker", address: newAddress() });
  expect(await sheetOf(purser, change)).toContain('The policy names "Baker"');
  await setContacts(purser, { "Shop Points": null });
  expect(await purser.refusal("transfer", { to: "Baker", amount: "1" })).toContain("limits.shop points");
  expect([await node.tokens(baker, mint), await node.lamports(baker)]).toEqual([10n, 0n]);
});

test("a payout list takes names, except as labels beside addresses", async () => {
  const [purser, ann, cy, other] = [await node.start(), newAddress(), newAddress(), newAddress()];
  await setContacts(purser, { "Ann Lee": ann, Cyrus: cy });
  const pay = (csv) => purser.call("batch_transfer", { csv });
  const refusal = (csv) => purser.refusal("batch_transfer", { csv });
  expect(await pay("Name;Amount\nann lee;1,5\nCyrus;2\nTotal;3,5")).toMatchObject({ status: "confirmed", paid: 2 });
  expect(await pay(`${ann},1.5\nCyrus,2`)).toMatchObject({ duplicate: true });
  expect(await refusal("Ann Le,1\nCyrus,1")).toMatch(/line 1: .*"Ann Lee"/);
  expect(await refusal("Zebedee,1\nCyrus,1")).toContain("line 1");
  expect(await refusal(`Name,Wallet,Amount\nAnn Lee,${other},1\nCyrus,,1`)).toContain("line 3");
  expect(await pay(`Name,Wallet,Amount\nAnn Lee,${other},4`)).toMatchObject({ paid: 1 });
  expect(await Promise.all([ann, cy, other].map((one) => node.lamports(one)))).toEqual([
    (3n * SOL) / 2n,
    2n * SOL,
    4n * SOL,
  ]);
});

test("names stay labels beside addresses, whatever the headings and however bad a row", async () => {
  const [purser, ann, cy, other] = [await node.start(), newAddress(), newAddress(), newAddress()];
  await setContacts(purser, { "Ann Lee": ann, Cyrus: cy });
  const csv = `Payee,Account,Amount\nAnn Lee,${other},1\nCyrus,,1`;
  expect(await purser.refusal("batch_transfer", { csv })).toContain("line 3");
  expect(await Promise.all([ann, cy].map((one) => node.lamports(one)))).toEqual([0n, 0n]);
});

test("a token that the wallet made is known by its symbol, unless that is ambiguous", async () => {
  const [purser, to] = [await node.start(), newAddress()];
  const create = (name, symbol) => purser.call("create_token", { name, symbol, initialSupply: "9", decimals: 0 });
  const { mint } = await create("Harbour", "HRB");
  await purser.call("transfer", { to, token: "$hrb", amount: "4" });
  expect(await node.tokens(to, mint)).toBe(4n);
  expect(await (await node.start()).refusal("get_balance", { token: "HRB" })).toContain("not a known token");

  await setContacts(purser, { Hrb: to });
  expect(await purser.refusal("get_balance", { token: "HRB" })).toContain('the contact "Hrb"');
  await setContacts(purser, { Hrb: null });
  const second = await create("Herb", "hrb");
  expect(await purser.refusal("transfer", { to, token: "HRB", amount: "1" })).toContain(second.mint);
  await create("Dollar", "USDT");
  expect(await purser.refusal("get_balance", { token: "USDT" })).toContain("not a known token");
});

test("get_activity finds by counterparty, token and date, and says how far it got", async () => {
  const [purser, first, second] = [await node.start(), newAddress(), newAddress()];
  await setContacts(purser, { Miller: first });
  await purser.call("create_token", { name: "Flour", symbol: "FLR", initialSupply: "9" });
  const pay = async (to, amount, token) => (await purser.call("transfer", { to, amount, token })).signature;
  const paid = [await pay(first, "1"), await pay(second, "2"), await pay(first, "3", "FLR")];
  const find = (search) => purser.call("get_activity", search);
  const found = async (search) => (await find(search)).transactions.map(({ signature }) => signature);
  expect(await found({ counterparty: "Miller" })).toEqual([paid[2], paid[0]]);
  expect(await found({ counterparty: "Miller", token: "FLR" })).toEqual([paid[2]]);
  expect(await found({ until: "2021-01-01" })).toEqual([]);
  expect(await found({ since: "2999-01-01" })).toEqual([]);

  const search = { counterparty: "Miller", since: "2021-01-01" };
  const page = await find({ ...search, limit: 1 });
  expect(page).toMatchObject({ searchedTo: page.transactions[0].time, note: expect.stringContaining("went back to") });
  const rest = await find({ ...search, before: page.nextBefore });
  expect([rest.transactions.length, rest.searchedTo, rest.nextBefore]).toEqual([1, undefined, undefined]);
});

test("restoring a backup does not give a name its old address", async () => {
  const [env, old, fresh] = [testEnv(), newAddress(), newAddress()];
  const [place, file] = [{ home: env.PURSER_HOME }, join(env.PURSER_HOME, "backup.db")];
  await setContacts({ env }, { Ann: old, Gone: old });
  await backUp(place, file);
  await setContacts({ env }, { Ann: fresh, Gone: null });
  await restore(place, file);
  const book = await withJournal({ env }, (journal) => journal.read(readContacts));
  expect(book.contacts).toMatchObject([{ name: "Ann", address: fresh }]);
});

test.runIf(HAS_TERMINAL)("the commands change contacts only in a terminal, and ask before a name changes", async () => {
  const [env, old, fresh] = [testEnv(), newAddress(), newAddress()];
  const piped = await runPiped(env, ["contacts", "add", "Ann", old]);
  expect(piped).toMatchObject({ code: 1, stderr: expect.stringContaining("interactive terminal") });
  expect(await runInTerminal(env, ["contacts", "add", "Ann", old]).ended).toBe(0);
  writeFileSync(join(env.PURSER_HOME, "list.csv"), `Name;Wallet\nAnn;${fresh}\nBob;${old}\n`);
  const importing = runInTerminal(env, ["contacts", "import", join(env.PURSER_HOME, "list.csv")]);
  await importing.shows("Go ahead?");
  expect(importing.screen()).toContain('Change what "Ann" means');
  importing.type("yes\n");
  expect(await importing.ended).toBe(0);
  expect(await runInTerminal(env, ["contacts", "remove", "bob"]).ended).toBe(0);
  const { stdout } = await runPiped(env, ["contacts", "list", "--json"]);
  expect(JSON.parse(stdout)).toEqual([{ name: "Ann", address: fresh }]);
});

test("the console saves a contact, asks before it changes, and keeps its name in the limits", async () => {
  const [env, old, fresh, name] = [testEnv(), newAddress(), newAddress(), "Ink & Paper, Ltd"];
  const { url } = await fetch((await startConsole(env)).ticket);
  const headers = { origin: new URL(url).origin };
  const post = (page, form) => fetch(new URL(page, url), { method: "POST", headers, body: new URLSearchParams(form) });
  expect(await (await post("contacts", { name, address: old })).text()).toContain("<bdi>Ink &amp; Paper, Ltd</bdi>");
  const limits = { token: "SOL", perDay: "1", onlyListed: "on", recipients: `${name}\n${fresh}, ${old}` };
  expect((await post("limits", limits)).status).toBe(200);
  expect(JSON.parse(readFileSync(join(env.PURSER_HOME, "policy.json"), "utf8")).recipients).toEqual([name, fresh, old]);

  const asked = await (await post("contacts", { name, address: fresh })).text();
  expect(asked).toContain("The policy names");
  const agreed = /name="agreed" value="([^"]*)"/.exec(asked)[1].replaceAll("&quot;", '"').replaceAll("&amp;", "&");
  expect(await (await fetch(new URL("contacts", url))).text()).toContain(old);
  expect(await (await post("contacts", { name, address: fresh, agreed })).text()).not.toContain(old);
});
