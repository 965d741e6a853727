import type { Action } from "../define.ts";
import { callProgram } from "./call-program.ts";
import { describeProgram } from "./describe-program.ts";

export const programActions: Action[] = [describeProgram, callProgram];
