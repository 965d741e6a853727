// Preloaded into a command. It is killed half-way through writing a wallet, or just after giving it its name.
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";

const { writeFileSync, linkSync } = fs;
const die = () => process.kill(process.pid, "SIGKILL");
if (process.env.DIE_AT === "write") fs.writeFileSync = (path, text) => die(writeFileSync(path, text.slice(0, 100)));
else fs.linkSync = (...given) => die(linkSync(...given));
syncBuiltinESMExports();
