import { execFileSync } from "node:child_process";

/** Tests drive the built server, so it must be current. */
export default function build() {
  execFileSync(process.execPath, ["scripts/build.js"], { stdio: "inherit" });
}
