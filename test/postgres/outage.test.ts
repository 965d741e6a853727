import { expect, test } from "vitest";
import { journalSettings } from "../support/journal.ts";
import { newAddress, openNode, SOL } from "../support/nodes.ts";
import { atEnd } from "../support/purser.ts";
import { startRelay } from "../support/relay.ts";
import { startLink } from "./link.ts";
import { startPostgres } from "./server.ts";

const PATIENTLY = { timeout: 60_000, interval: 200 };
const node = await openNode("sandbox");
const statusOf = ({ structuredContent, content }) => structuredContent?.status ?? content[0].text.split(":")[0];
const payUntilConfirmed = (purser, payment) =>
  expect.poll(async () => statusOf(await purser.raw("transfer", payment)), PATIENTLY).toBe("confirmed");

test("with the database down, reads work and nothing is signed; when it returns, so do payments", async () => {
  const postgres = await startPostgres();
  atEnd(postgres.remove);
  const relay = await startRelay(node);
  const settings = { ...(await journalSettings(postgres.url)), RPC_URL: relay.url };
  const running = await node.start(settings, { spawn: true });
  const [before, during] = ["before", "during"].map((key) => ({ to: newAddress(), amount: "1", idempotencyKey: key }));
  await running.call("transfer", before);

  await postgres.crash();
  const both = [running, await node.start(running.env, { spawn: true, wallet: running.wallet })];
  running.setPolicy({ limits: { SOL: { perDay: "9" } } });
  const { password, port } = new URL(postgres.url);
  for (const purser of both) {
    expect((await purser.call("get_balance")).amount).toBe("98.999995");
    expect(await purser.call("get_wallet")).toMatchObject({ address: running.address, canSign: false });
    const text = await purser.refusal("transfer", during);
    expect(text).toMatch(/^JOURNAL_UNAVAILABLE.*could not be reached.*Nothing was sent/);
    for (const part of [password, `:${port}`]) expect(text + purser.stderr()).not.toContain(part);
  }
  expect(relay.count("sendTransaction")).toBe(1);

  await postgres.start();
  for (const purser of both) for (const payment of [before, during]) await payUntilConfirmed(purser, payment);
  expect([await node.lamports(before.to), await node.lamports(during.to)]).toEqual([SOL, SOL]);
});

test.concurrent("a database that stops answering gives an error, and not a hang", async ({ expect }) => {
  const link = await startLink((await journalSettings()).PURSER_DATABASE_URL);
  const [purser, to] = [
    await node.start({ ...link.settings, RPC_URL: node.url, PURSER_HOME: undefined }),
    newAddress(),
  ];
  await purser.call("get_operations");
  link.fault = () => "hang";
  expect(await purser.refusal("transfer", { to, amount: "1" })).toMatch(/^JOURNAL_UNAVAILABLE/);
  expect(await node.lamports(to)).toBe(0n);
});

// The first, second and third time that a payment's transaction is written.
const WRITES = ["reservation", "signed bytes", "outcome"];
const CASES = WRITES.flatMap((write) =>
  ["drop", "drop-reply"].flatMap((fault) => [false, true].map((staysDown) => ({ write, fault, staysDown }))),
);

test.concurrent.for(CASES)(
  "$fault at the COMMIT of the $write (stays down: $staysDown) tells no lie and pays once",
  async ({ write, fault, staysDown }, { expect }) => {
    const link = await startLink((await journalSettings()).PURSER_DATABASE_URL);
    const purser = await node.start({ ...link.settings, RPC_URL: node.url, PURSER_HOME: undefined });
    purser.setPolicy({ limits: { SOL: { perDay: "1.5" } }, overLimit: "refuse" });
    let [writes, writer, struck] = [0, undefined, false];
    link.fault = (text, socket) => {
      if (struck) return staysDown ? "drop" : undefined;
      if (text.includes("INSERT INTO transactions") && WRITES[writes++] === write) writer = socket;
      struck = socket === writer && text.includes("COMMIT\0");
      return struck ? fault : undefined;
    };
    const payment = { to: newAddress(), amount: "1" };
    const first = await purser.raw("transfer", payment);
    expect(struck).toBe(true);
    link.fault = undefined;

    // Left alone, what was stored is finished, and only then can "nothing was sent" be judged.
    const latest = async () =>
      (await purser.raw("get_operations")).structuredContent?.operations.map(({ status }) => status);
    await expect.poll(latest, PATIENTLY).toSatisfy((statuses) => statuses && !statuses.includes("pending"));
    const truthful = (await node.lamports(payment.to)) > 0n ? "confirmed" : "JOURNAL_UNAVAILABLE";
    expect([truthful, "pending"]).toContain(statusOf(first));

    expect((await purser.call("transfer", payment)).status).toBe("confirmed");
    expect(await node.lamports(payment.to)).toBe(SOL);
    expect((await purser.call("get_wallet")).limits[0].spentToday).toBe("1.000005");
  },
);
