import { messageBytesOf } from "../../spend/foreign/signatures.ts";
import { defineWrite } from "../define.ts";
import { EXAMPLE } from "../examples.ts";
import { transaction } from "./transaction-field.ts";

export const sendTransaction = defineWrite({
  name: "send_transaction",
  title: "Sign and send another's transaction",
  description:
    "Checks, signs and sends a transaction that an app or a person built for this wallet. To only see what it would do, use simulate_transaction. For a plain payment, use transfer.",
  toolset: "transactions",
  input: { transaction },
  output: {},
  examples: [{ request: "Sign and send this transaction.", input: { transaction: EXAMPLE.transaction } }],
  identity: async (input) => ({ message: Buffer.from(messageBytesOf(input.transaction)).toString("base64") }),
  happensOnce: true,
  plan: async (input) => ({
    summary: "Sign a transaction built elsewhere.",
    transaction: input.transaction,
    steps: [],
    details: {},
  }),
});
