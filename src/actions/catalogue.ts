import type { Action } from "./define.ts";
import { TOOLSETS } from "./load-toolset.ts";

/** Every built-in action, for the build and the docs. A server loads one toolset at a time. */
export const catalogue: Action[] = (await Promise.all(Object.values(TOOLSETS).map((load) => load()))).flat();
