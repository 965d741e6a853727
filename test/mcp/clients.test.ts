import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { marketSteps, walletSteps } from "../../src/cli/demo-steps.ts";
import { poolPage, tradePage } from "../market/stand-in.ts";
import { CONNECTIONS, connectClient } from "../support/clients.ts";
import { serveLoopback } from "../support/loopback.ts";
import { newAddress, openNode, SOL } from "../support/nodes.ts";
import { testEnv } from "../support/purser.ts";

const market = await serveLoopback(({ url }, response) =>
  response.end(JSON.stringify(url.includes("/trades") ? tradePage() : poolPage())),
);
const YES = { action: "accept", content: { approve: true } };

describe.each(CONNECTIONS)("a $era client on $via", (connection) => {
  let node;
  let purser;
  let reply;
  const questions = [];
  const pay = async (answer) => {
    reply = answer;
    questions.length = 0;
    const to = newAddress();
    return { to, ...(await purser.call("transfer", { to, amount: "3" })) };
  };

  beforeAll(async () => {
    node = await openNode("sandbox");
    const env = testEnv({ ...node.settings(), GECKOTERMINAL_BASE_URL: market });
    const answer = (question) => questions.push(question) && reply;
    purser = await connectClient(connection, env, { answer });
  });

  test("completes the demo's steps", async () => {
    const results = [];
    const call = async (_heading, tool, input) => {
      results.push(await purser.call(tool, input));
      return results.at(-1);
    };
    await walletSteps(call);
    await marketSteps(call);
    const [, sent, repeated, { mint }, , { owner, amount }, { pools }, { summary }] = results;
    expect(repeated).toMatchObject({ status: "confirmed", duplicate: true, signature: sent.signature });
    expect(await node.lamports(owner)).toBe(1_005_000_000n);
    expect(await node.tokens(owner, mint)).toBe(250_500_000n);
    expect([amount, pools.length, summary.trades]).toEqual(["250.5", 3, 300]);
  });

  test("is told of progress", async () => {
    const { notices } = purser;
    await purser.call("transfer", { to: newAddress(), amount: "1" }, { onprogress: () => {} });
    expect(notices.length).toBeGreaterThan(0);
    expect(notices.map(({ progress }) => progress)).toEqual(notices.map((_, index) => index + 1));
  });

  describe("over the limit", () => {
    beforeAll(() => writeFileSync(join(node.home, "policy.json"), '{"limits": {"SOL": {"perOperation": "2"}}}'));

    test("pays after the owner's yes", async () => {
      const { to, status } = await pay(YES);
      expect(status).toBe("confirmed");
      expect(questions).toHaveLength(1);
      expect(questions[0].message).toContain(to);
      expect(await node.lamports(to)).toBe(3n * SOL);
    });

    test.each([
      [{ action: "decline" }, "declined"],
      [{ action: "accept", content: { approve: false } }, "declined"],
      [{ action: "cancel" }, "needs_approval"],
      [{ action: "cancel", content: { approve: true } }, "needs_approval"],
      [{ action: "accept", content: {} }, "needs_approval"],
      [{ action: "accept", content: { approve: "true" } }, "needs_approval"],
    ])("pays nothing after %j", async (answer, expected) => {
      const { to, status } = await pay(answer);
      expect(status).toBe(expected);
      expect(questions).toHaveLength(1);
      expect(await node.lamports(to)).toBe(0n);
    });
  });
});
