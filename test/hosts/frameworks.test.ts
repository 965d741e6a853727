import "./loopback-only.ts";
import { cpSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { base58 } from "@scure/base";
import { MockLanguageModelV3 } from "ai/test";
import { FakeToolCallingModel } from "langchain";
import { expect, test } from "vitest";
import { createServer } from "../../dist/index.js";
import { newAddress, openNode, SOL } from "../support/nodes.ts";
import { atEnd, tempFolder, testEnv } from "../support/purser.ts";

const node = await openNode("sandbox");
const key = { SOLANA_PRIVATE_KEY: base58.encode(node.newWallet().secretKey) };
const purser = await createServer({ env: testEnv({ ...node.settings(), ...key }) });
atEnd(() => purser.close());

/** Each is its framework's own scripted model. It pays, and then says back all that it was shown. */
const MODELS = {
  "ai-sdk": (input) =>
    new MockLanguageModelV3({
      async doGenerate({ prompt }) {
        const isFirst = prompt.at(-1).role === "user";
        const part = isFirst
          ? { type: "tool-call", toolCallId: "1", toolName: "transfer", input: JSON.stringify(input) }
          : { type: "text", text: JSON.stringify(prompt) };
        const finishReason = { unified: isFirst ? "tool-calls" : "stop" };
        return { content: [part], finishReason, usage: { inputTokens: {}, outputTokens: {} }, warnings: [] };
      },
    }),
  langchain: (args) => new FakeToolCallingModel({ toolCalls: [[{ id: "1", name: "transfer", args }], []] }),
};

test.each(Object.keys(MODELS))("the example for %s pays, and is the one in the docs", async (name) => {
  const [example, project] = [`examples/library/${name}.js`, tempFolder()];
  cpSync(example, join(project, "agent.mjs"));
  symlinkSync(join(import.meta.dirname, "node_modules"), join(project, "node_modules"));
  const { ask } = await import(join(project, "agent.mjs"));

  const to = newAddress();
  const answer = await ask(purser, MODELS[name]({ to, amount: "2" }), "Pay 2 SOL.");
  expect(answer).toMatch(/do not pay again.*status: confirmed/s);
  expect(await node.lamports(to)).toBe(2n * SOL);
  expect(readFileSync("docs/plugins.md", "utf8")).toContain(readFileSync(example, "utf8"));
});
