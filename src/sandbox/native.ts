import { createRequire } from "node:module";
import type * as LiteSvmBinding from "litesvm/dist/internal.js";
import { RpcFailure } from "./failure.ts";

export type Native = typeof LiteSvmBinding;

const PLATFORM_UNSUPPORTED = -32099;

/** Loads the platform's package directly: the `litesvm` wrapper would add all of @solana/kit to the install. */
export function loadNative(): Native {
  const platform = `${process.platform}-${process.arch}`;
  for (const libc of process.platform === "linux" ? ["-gnu", "-musl"] : [""]) {
    try {
      return createRequire(import.meta.url)(`litesvm-${platform}${libc}`);
    } catch {
      // Not installed, or built for the other C library.
    }
  }
  const problem = `The sandbox cannot run here: no LiteSVM binary loads on ${platform}. Set SOLANA_NETWORK=devnet`;
  throw new RpcFailure(PLATFORM_UNSUPPORTED, problem);
}
