import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "vitest";
import { SOL } from "../support/nodes.ts";
import { PROGRAMS } from "./programs.js";

/** A program from the folder that PURSER_TEST_PROGRAMS names. A missing one is reported as a skipped test. */
export function findProgram(name) {
  const [address, folder] = [PROGRAMS[name], process.env.PURSER_TEST_PROGRAMS];
  const path = folder && join(folder, `${address}.so`);
  if (!path || !existsSync(path)) {
    const notice = `Skipped ${name}: PURSER_TEST_PROGRAMS has no ${address}.so`;
    process.stderr.write(`${notice}\n`);
    test.skip(notice);
    return undefined;
  }
  const data = readFileSync(path);
  return {
    sha256: createHash("sha256").update(data).digest("hex"),
    deploy(node) {
      if (node.surfnet) return node.surfnet.deploy({ programId: address, soPath: path });
      const owner = "BPFLoader2111111111111111111111111111111111";
      node.sandbox.setAccount(address, { lamports: 20n * SOL, owner, data, executable: true });
    },
  };
}
