// Preloaded into a measured process, which alone can tell its own peak memory.
import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";

const STATUS = "/proc/self/status";
const file = new URL(import.meta.url).searchParams.get("to");

function note() {
  const { userCPUTime, systemCPUTime, maxRSS } = process.resourceUsage();
  // On Linux, maxRSS starts at the size of the parent that spawned the process.
  const peakKb = existsSync(STATUS) ? /VmHWM:\s*(\d+)/.exec(readFileSync(STATUS, "utf8"))[1] : maxRSS;
  const usage = { cpuSeconds: (userCPUTime + systemCPUTime) / 1e6, peakMb: (peakKb * 1024) / 1e6 };
  writeFileSync(`${file}.new`, JSON.stringify(usage));
  renameSync(`${file}.new`, file);
}

setInterval(note, 100).unref();
process.on("exit", note);
