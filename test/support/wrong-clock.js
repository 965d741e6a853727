// Preloaded into a server: its clock is off by the milliseconds in the file `clock-error` in its home folder.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";

const path = join(process.env.PURSER_HOME, "clock-error");
const { now } = Date;
Date.now = () => now() + (existsSync(path) ? Number(readFileSync(path, "utf8")) : 0);
