import { expect, test } from "vitest";
import { openNode, SOL } from "../support/nodes.ts";

const node = await openNode("sandbox");
const purser = await node.start();
const token = { name: "Dock", symbol: "DOCK" };

test.each([
  "https://example.org/logo.png",
  "https://example.org/a/LOGO.JPEG?v=2#top",
  "ipfs://bafy/1.svg",
  "https://example.org/abc?ext=gif",
  "https://example.org/ipfs/bafy?filename=logo.webp",
])("%s is refused as a uri", async (uri) => {
  for (const tool of ["create_token", "create_nft"])
    expect(await purser.refusal(tool, { ...token, uri })).toMatch(/uri is a JSON document/);
  expect(await node.lamports(purser.address)).toBe(100n * SOL);
});

test.each(["https://example.org/logo.png.json", "ar://abc", "https://example.org/meta?image=logo.png"])(
  "%s may be JSON",
  async (uri) => expect((await purser.call("create_token", { ...token, uri, dryRun: true })).status).toBe("preview"),
);
