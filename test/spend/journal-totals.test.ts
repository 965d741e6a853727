import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { formatAmount } from "../../src/core/amounts.ts";
import { hold, spentToday, updateTotals } from "../../src/spend/journal/budget.ts";
import { dollarsToday } from "../../src/spend/policy/dollars.ts";
import { journalSettings } from "../support/journal.ts";
import { withJournal } from "../support/owner.ts";
import { testEnv } from "../support/purser.ts";

const HOUR_MS = 3_600_000;
const TOKENS = ["SOL", "A", "B"];
const CALLERS = [undefined, "token", "oauth:a b"];

// Amounts in millionths and prices in cents, so that the model's sums are exact with no rounding of its own.
const byToken = (value, requiredKeys) =>
  fc.record(Object.fromEntries(TOKENS.map((token) => [token, value])), { requiredKeys });
const units = byToken(fc.bigInt(0n, 10n ** 15n), []);
const cents = (required) => byToken(fc.bigInt(1n, 10n ** 7n), required);
const mapValues = (object, change) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value)]));
const asPrices = (prices) => mapValues(prices, (price) => ({ usd: formatAmount(price, 2) }));

const event = fc.oneof(
  fc.record({ kind: fc.constant("reserve"), caller: fc.constantFrom(...CALLERS), units, cents: cents([]) }),
  // A confirmation, a correction, a failure and an expiry all replace the costs.
  fc.record({ kind: fc.constant("settle"), which: fc.nat(), units }),
  fc.record({ kind: fc.constant("wait"), hours: fc.integer({ min: -5, max: 20 }) }),
);

test("the day's dollars are each live outflow at its own price, or else the current one", async () => {
  let [time, wallets] = [Date.now(), 0];
  const clock = vi.spyOn(Date, "now").mockImplementation(() => time);
  const holds = (query) =>
    fc.asyncProperty(fc.array(event, { minLength: 5, maxLength: 20 }), cents(TOKENS), async (events, current) => {
      const scope = { cluster: "c", wallet: `w${wallets++}` };
      const made = [];
      async function store(one, state) {
        const costs = mapValues(one.units, (amount) => formatAmount(amount, 6));
        const record = { operationId: one.id, position: 0, state, costs, prices: asPrices(one.cents) };
        await hold(query, { ...scope, caller: one.caller }, [record]);
      }
      const expected = (ones) =>
        ones
          .filter(({ until = Infinity }) => until > time)
          .flatMap((one) => TOKENS.map((token) => (one.units[token] ?? 0n) * (one.cents[token] ?? current[token])))
          .reduce((total, value) => total + value * 10n ** 10n, 0n);

      for (const { kind, ...given } of events) {
        if (kind === "wait") time += given.hours * HOUR_MS;
        if (kind === "reserve") {
          await updateTotals(query, { ...scope, caller: given.caller });
          made.push({ ...given, id: `${scope.wallet}-${made.length}` });
          await store(made.at(-1), "reserved");
        }
        if (kind === "settle" && made.length > 0) {
          const change = { units: given.units, until: time + 24 * HOUR_MS };
          await store(Object.assign(made[given.which % made.length], change), "confirmed");
        }
        for (const caller of CALLERS) {
          const spent = await spentToday(query, { ...scope, caller });
          const usd = expected(made.filter((one) => !caller || one.caller === caller));
          const counted = dollarsToday((spent.caller ?? spent).today, asPrices(current), "mainnet");
          expect(counted).toEqual({ usd, unpriced: [], uncounted: [] });
        }
      }
    });
  await withJournal({ env: testEnv(await journalSettings()) }, (journal) =>
    journal.write((query) => fc.assert(holds(query), { seed: 1, numRuns: 40 })),
  ).finally(() => clock.mockRestore());
});
