import { readFileSync } from "node:fs";
import { join } from "node:path";
import { spawnPurser, tempFolder } from "../../test/support/purser.ts";

/** A process that Node starts with `nodeArgs` notes its CPU time and peak memory each 100 ms, and as it exits. */
export function newMeter() {
  const [file, url] = [join(tempFolder(), "usage.json"), new URL("./meter.js", import.meta.url)];
  url.searchParams.set("to", file);
  return { nodeArgs: ["--import", url.href], read: () => JSON.parse(readFileSync(file, "utf8")) };
}

/** A server whose files are in `folder`. Closing it gives its peak memory. */
export async function meteredServer(folder, settings = {}) {
  const { nodeArgs, read } = newMeter();
  const purser = await spawnPurser({ PURSER_FILES_DIR: folder, PURSER_WAIT_SECONDS: "600", ...settings }, { nodeArgs });
  async function close() {
    await purser.close();
    return read().peakMb;
  }
  return { ...purser, close };
}
