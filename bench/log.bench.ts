import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { expect } from "vitest";
import { newAddress } from "../test/support/nodes.ts";
import { SERVER, spawnPurser } from "../test/support/purser.ts";
import { benchmark } from "./support/figures.ts";
import { fillJournal } from "./support/full-journal.ts";

const OPERATIONS = 200_000;
const METER = `process.on("exit", () => console.error(JSON.stringify(process.resourceUsage())));`;

/** By flag: what marks an operation's line. */
const FORMATS = { "--csv": ",transfer,", "--json": '    "operationId": ' };

benchmark("log: all of 200,000 operations, through a pipe", async (record) => {
  const purser = await spawnPurser();
  await purser.call("transfer", { to: newAddress(), amount: "0.001" });
  await purser.close();
  await fillJournal(purser.home, OPERATIONS);

  for (const [flag, mark] of Object.entries(FORMATS)) {
    const args = ["--import", `data:text/javascript,${encodeURIComponent(METER)}`, SERVER, "log", flag];
    const child = spawn(process.execPath, args, { env: purser.env });
    let written = 0;
    const lines = createInterface(child.stdout).on("line", (line) => {
      if (line.includes(mark)) written++;
    });
    const [usage] = await Promise.all([text(child.stderr), once(lines, "close")]);
    expect(written).toBe(OPERATIONS);
    const { maxRSS, userCPUTime, systemCPUTime } = JSON.parse(usage);
    const detail = `${((userCPUTime + systemCPUTime) / 1e6).toFixed(1)} s of CPU time`;
    record(`Peak memory, ${flag}`, (maxRSS * 1024) / 1e6, { unit: "MB", atMost: 150, detail });
  }
});
