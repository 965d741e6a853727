// Preloaded into the server: it dies at the step of the spend path that the file `kill-at` names.
import { tracingChannel } from "node:diagnostics_channel";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";

const path = join(process.env.PURSER_HOME, "kill-at");

const dieAt =
  (edge) =>
  ({ name }) => {
    if (!existsSync(path) || readFileSync(path, "utf8") !== `${edge} ${name}`) return;
    rmSync(path);
    process.kill(process.pid, "SIGKILL");
  };

tracingChannel("purser").subscribe({ start: dieAt("before"), asyncEnd: dieAt("after") });
