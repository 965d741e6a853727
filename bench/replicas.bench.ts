import pg from "pg";
import { expect } from "vitest";
import { startPostgres } from "../test/postgres/server.ts";
import { journalSettings } from "../test/support/journal.ts";
import { newAddress, openNode } from "../test/support/nodes.ts";
import { atEnd } from "../test/support/purser.ts";
import { benchmark, median, millisecondsOf, sideBySide } from "./support/figures.ts";

const CALLERS = 30;
const PAYMENTS = 120;
const ROUNDS = 3;
const SAMPLE_MS = 50;
const WAITING = "SELECT count(*) AS count FROM pg_locks WHERE locktype = 'advisory' AND NOT granted";

benchmark("replicas: payments a second on one PostgreSQL, each replica with a wallet of its own", async (record) => {
  const [node, postgres] = [await openNode("sandbox"), await startPostgres()];
  atEnd(postgres.remove);

  async function side(count) {
    const settings = await journalSettings(postgres.url);
    const replicas = await Promise.all(Array.from({ length: count }, () => node.start(settings, { spawn: true })));
    return async () => {
      const recipients = Array.from({ length: PAYMENTS }, newAddress);
      async function caller(_, index) {
        for (let to = recipients.pop(); to; to = recipients.pop())
          expect((await replicas[index % count].call("transfer", { to, amount: "0.001" })).status).toBe("confirmed");
      }
      return PAYMENTS / ((await millisecondsOf(() => Promise.all(Array.from({ length: CALLERS }, caller)))) / 1000);
    };
  }

  const sides = { one: await side(1), three: await side(3) };
  await sideBySide(1, sides);
  const rates = await sideBySide(ROUNDS, sides);
  record("1 replica", median(rates.one), { unit: "a second" });
  record("3 replicas", median(rates.three), { unit: "a second" });

  const [watcher, waiting] = [new pg.Client(postgres.url), []];
  await watcher.connect();
  const sampling = setInterval(() => waiting.push(watcher.query(WAITING)), SAMPLE_MS);
  await sides.three().finally(() => clearInterval(sampling));
  const blocked = (await Promise.all(waiting)).filter(({ rows }) => Number(rows[0].count) > 0);
  await watcher.end();
  record("Time in which a wallet waits for another's write", (100 * blocked.length) / waiting.length, {
    unit: "%",
    atMost: 0,
  });
});
