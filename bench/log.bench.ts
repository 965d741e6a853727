import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { expect } from "vitest";
import { newAddress } from "../test/support/nodes.ts";
import { SERVER, spawnPurser } from "../test/support/purser.ts";
import { benchmark } from "./support/figures.ts";
import { fillJournal } from "./support/full-journal.ts";
import { newMeter } from "./support/metered-server.ts";

const OPERATIONS = 200_000;

/** By flag: what marks an operation's line. */
const FORMATS = { "--csv": ",transfer,", "--json": '    "operationId": ' };

benchmark("log: all of 200,000 operations, through a pipe", async (record) => {
  const purser = await spawnPurser();
  await purser.call("transfer", { to: newAddress(), amount: "0.001" });
  await purser.close();
  await fillJournal(purser.home, OPERATIONS);

  for (const [flag, mark] of Object.entries(FORMATS)) {
    const meter = newMeter();
    const child = spawn(process.execPath, [...meter.nodeArgs, SERVER, "log", flag], { env: purser.env });
    let written = 0;
    createInterface(child.stdout).on("line", (line) => {
      if (line.includes(mark)) written++;
    });
    await once(child, "close");
    expect(written).toBe(OPERATIONS);
    const { peakMb, cpuSeconds } = meter.read();
    const detail = `${cpuSeconds.toFixed(1)} s of CPU time`;
    record(`Peak memory, ${flag}`, peakMb, { unit: "MB", atMost: 150, detail });
  }
});
