import { defineWrite } from "../define.ts";
import { EXAMPLE } from "../examples.ts";
import { input, output, planFreezing } from "./freezing.ts";

export const freezeTokenAccount = defineWrite({
  name: "freeze_token_account",
  title: "Freeze a holder's tokens",
  description:
    "Stops a holder from sending, receiving or burning a token whose freeze authority is this wallet. To lift it, use thaw_token_account.",
  toolset: "token-admin",
  input,
  output,
  examples: [{ request: "Freeze this holder of my token.", input: { token: EXAMPLE.mint, owner: EXAMPLE.recipient } }],
  plan: (given, context) => planFreezing(true, given, context),
});
