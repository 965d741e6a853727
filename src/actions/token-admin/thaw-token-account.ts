import { defineWrite } from "../define.ts";
import { EXAMPLE } from "../examples.ts";
import { input, output, planFreezing } from "./freezing.ts";

export const thawTokenAccount = defineWrite({
  name: "thaw_token_account",
  title: "Thaw a holder's tokens",
  description:
    "Lets a frozen holder use a token again, undoing freeze_token_account. This wallet must be the token's freeze authority.",
  toolset: "token-admin",
  input,
  output,
  examples: [{ request: "Unfreeze that holder.", input: { token: EXAMPLE.mint, owner: EXAMPLE.recipient } }],
  plan: (given, context) => planFreezing(false, given, context),
});
