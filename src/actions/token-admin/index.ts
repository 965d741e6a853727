import type { Action } from "../define.ts";
import { closeEmptyAccounts } from "./close-empty-accounts.ts";
import { freezeTokenAccount } from "./freeze-token-account.ts";
import { setTokenAuthority } from "./set-token-authority.ts";
import { thawTokenAccount } from "./thaw-token-account.ts";
import { unwrapSol } from "./unwrap-sol.ts";
import { updateTokenMetadata } from "./update-token-metadata.ts";
import { wrapSol } from "./wrap-sol.ts";

export const tokenAdminActions: Action[] = [
  setTokenAuthority,
  updateTokenMetadata,
  freezeTokenAccount,
  thawTokenAccount,
  closeEmptyAccounts,
  wrapSol,
  unwrapSol,
];
