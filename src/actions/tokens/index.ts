import type { Action } from "../define.ts";
import { createToken } from "./create-token.ts";

export const tokenActions: Action[] = [createToken];
