import { benchmark } from "./support/figures.ts";
import { measurePayout } from "./support/measure-payout.ts";
import { BASELINE } from "./support/programs.ts";

const detailOf = ({ seconds, cpuSeconds, peakMb, resultTokens }) =>
  `${seconds.toFixed(1)} s, ${cpuSeconds.toFixed(1)} s of CPU, ${Math.round(peakMb)} MB, a result of ${resultTokens} tokens`;

function recordGrowth(record, short, long) {
  const growth = { unit: "times", atMost: long.rows / short.rows };
  record("CPU time, 10,000 rows against 1,000", long.cpuSeconds / short.cpuSeconds, growth);
  record("Added memory, likewise", long.addedMb / short.addedMb, growth);
}

benchmark("payouts: SOL", async (record) => {
  const [short, long] = [await measurePayout(1000), await measurePayout(10_000)];
  record("Transactions for 1,000", short.transactions, { atMost: 17, detail: detailOf(short) });
  record("Transactions for 10,000", long.transactions, { detail: detailOf(long) });
  recordGrowth(record, short, long);
});

benchmark("payouts: a token, opening each account", async (record) => {
  const inToken = true;
  const short = await measurePayout(1000, { inToken });
  // A row runs 6 instructions, inner ones included, and a transaction may run 64.
  record("Transactions for 1,000", short.transactions, { atMost: 100, detail: detailOf(short) });

  const [long, baseline] = await Promise.all([
    measurePayout(10_000, { inToken }),
    BASELINE && measurePayout(10_000, { inToken, server: BASELINE }),
  ]);
  record("Peak memory for 10,000", long.peakMb, { unit: "MB", atMost: 250, detail: detailOf(long) });
  recordGrowth(record, short, long);
  if (!baseline) return;
  const half = { unit: "times", atMost: 0.5 };
  record("Time against the baseline", long.seconds / baseline.seconds, { ...half, detail: detailOf(baseline) });
  record("CPU time against the baseline", long.cpuSeconds / baseline.cpuSeconds, half);
});
