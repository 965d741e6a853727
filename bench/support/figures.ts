import { execFileSync } from "node:child_process";
import { test } from "vitest";

const spell = (value, unit) =>
  `${value.toLocaleString("en", { maximumFractionDigits: unit === "times" ? 2 : 0 })} ${unit}`.trim();

/** `run(record)` measures. A figure recorded with neither `atMost` nor `atLeast` is shown and not judged. */
export function benchmark(title, run) {
  test(title, ({ task }) => {
    task.meta.figures = [];
    return run((label, value, { unit = "", atMost, atLeast, detail = "" } = {}) => {
      const bound = atMost ?? atLeast;
      const holds = atMost === undefined ? value >= atLeast : value <= atMost;
      const judgement = bound !== undefined && {
        verdict: holds ? "pass" : "MISS",
        target: `${atMost === undefined ? "at least" : "at most"} ${spell(bound, unit)}`,
      };
      task.meta.figures.push({ label, figure: spell(value, unit), detail, verdict: "", target: "", ...judgement });
    });
  });
}

export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

export async function millisecondsOf(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/**
 * Runs every side once a round, each round starting one side later, so that a change in the machine's load
 * falls on all of them alike. Gives each side's results under its name.
 */
export async function sideBySide(rounds, sides) {
  const names = Object.keys(sides);
  const results = Object.fromEntries(names.map((name) => [name, []]));
  for (let round = 0; round < rounds; round++) {
    for (const turn of names.keys()) {
      const name = names[(round + turn) % names.length];
      results[name].push(await sides[name]());
    }
  }
  return results;
}

/** Resident memory as the operating system counts it, with no collection forced. */
export function residentMb(pid) {
  return (Number(execFileSync("ps", ["-o", "rss=", "-p", String(pid)])) * 1024) / 1e6;
}
