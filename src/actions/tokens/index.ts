import type { Action } from "../define.ts";
import { burnTokens } from "./burn-tokens.ts";
import { createToken } from "./create-token.ts";
import { mintTokens } from "./mint-tokens.ts";

export const tokenActions: Action[] = [createToken, mintTokens, burnTokens];
