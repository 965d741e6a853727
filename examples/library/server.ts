import { createServer, defineRead, type Guardrail, PurserError, z } from "solana-purser";

const getSlot = defineRead({
  name: "get_slot",
  title: "Current slot",
  description: "The slot the network has reached.",
  toolset: "extras",
  input: {},
  output: { slot: z.number() },
  async run(_input, { chain }) {
    return { slot: Number(await chain.rpc.getSlot().send()) };
  },
});

const memoRequired: Guardrail = {
  name: "memo-required",
  input(given, { tool }) {
    if (tool === "transfer" && !given.memo) throw new PurserError("FORBIDDEN", "A payment needs a memo.", "Add one.");
  },
};

const server = await createServer({ actions: [getSlot], guardrails: [memoRequired] });
await server.serveStdio();
