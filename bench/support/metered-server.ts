import { readFileSync } from "node:fs";
import { join } from "node:path";
import { spawnPurser } from "../../test/support/purser.ts";

/** A server whose files are in `folder`. Closing it gives its peak memory, which only it can tell on every platform. */
export async function meteredServer(folder, settings = {}) {
  const meter = `import { writeFileSync } from "node:fs";
    setInterval(() => writeFileSync(${JSON.stringify(join(folder, "peak"))}, String(process.resourceUsage().maxRSS)), 50).unref();`;
  const nodeArgs = ["--import", `data:text/javascript,${encodeURIComponent(meter)}`];
  const purser = await spawnPurser({ PURSER_FILES_DIR: folder, PURSER_WAIT_SECONDS: "600", ...settings }, { nodeArgs });
  async function close() {
    await new Promise((resolve) => setTimeout(resolve, 300));
    await purser.close();
    return (Number(readFileSync(join(folder, "peak"), "utf8")) * 1024) / 1e6;
  }
  return { ...purser, close };
}
