import { expect, test } from "vitest";
import { journalSettings } from "../support/journal.ts";
import { openNode } from "../support/nodes.ts";
import { decideAsOwner } from "../support/owner.ts";

const SOON = { timeout: 60_000 };

test("a toolset that one replica loads is listed by another, and its signing tools only after a yes", async () => {
  const node = await openNode("sandbox");
  const settings = { RPC_URL: node.url, PURSER_HOME: undefined, PURSER_TOOLSETS: "", ...(await journalSettings()) };
  const first = await node.start(settings);
  const second = await node.start(settings, { wallet: first.wallet });
  const listed = async () => (await second.client.listTools()).tools.map(({ name }) => name);

  const { operationId } = await first.call("enable_toolset", { toolset: "staking" });
  await expect.poll(listed, SOON).toContain("list_stakes");
  expect(await listed()).not.toContain("stake_sol");
  await decideAsOwner(first, operationId, true, { carried: true });
  await expect.poll(listed, SOON).toContain("stake_sol");
});
