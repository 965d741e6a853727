import { z } from "zod";
import { quoteStranger } from "../../core/untrusted.ts";
import { markLines } from "../../tools/web/show-body.ts";
import { defineWrite } from "../define.ts";

export const signMessage = defineWrite({
  name: "sign_message",
  title: "Sign a text",
  description:
    "Signs a text, such as a site's sign-in message, and gives the signature in base58. Nothing is sent or paid. On mainnet it always waits for the owner's approval. It never signs a transaction.",
  toolset: "web-payments",
  input: { message: z.string().min(1).describe("The exact text, at most 2,000 bytes") },
  output: { address: z.string() },
  examples: [{ request: "Prove that this wallet is mine.", input: { message: "I own this wallet. Code: 83912" } }],
  plan: async ({ message }, context) => ({
    summary: `Sign this text: ${quoteStranger(markLines(message), 8000)}`,
    steps: [],
    message,
    details: { address: await context.wallet() },
  }),
});
