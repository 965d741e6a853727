// Preloaded into the server. At the step of the spend path that the file `fault.json` names, it dies or its wall
// clock jumps. SIGUSR2 puts the clock right.
import { tracingChannel } from "node:diagnostics_channel";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const path = join(process.env.PURSER_HOME, "fault.json");
const trueNow = Date.now;
let offset = 0;
Date.now = () => trueNow() + offset;
process.on("SIGUSR2", () => {
  offset = 0;
});

const strikeAt =
  (edge) =>
  ({ name }) => {
    if (!name.startsWith("spend.") || !existsSync(path)) return;
    const fault = JSON.parse(readFileSync(path, "utf8"));
    if (fault.moment !== `${edge} ${name}`) return;
    if (fault.letPass > 0) return writeFileSync(path, JSON.stringify({ ...fault, letPass: fault.letPass - 1 }));
    rmSync(path);
    if (fault.jumpMs) offset = fault.jumpMs;
    else process.kill(process.pid, "SIGKILL");
  };

tracingChannel("purser").subscribe({ start: strikeAt("before"), asyncEnd: strikeAt("after") });
