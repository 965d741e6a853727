import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import fc from "fast-check";
import { expect, test } from "vitest";
import { capMessages } from "../../src/mcp/message-cap.ts";
import { spawnPurser } from "../support/purser.ts";

test("a 40 MB message on stdio gets an error, and the server goes on", async () => {
  const purser = await spawnPurser();
  const call = purser.raw("batch_transfer", { csv: "x".repeat(40 * 1024 * 1024) });
  await expect(call).rejects.toThrow(/over 10 MB/);
  expect(await purser.call("get_wallet")).toMatchObject({ network: "sandbox" });
});

test("however the bytes arrive, short lines pass and long ones are reported by their own id", async () => {
  const params = { id: 99, text: "é".repeat(700) };
  const short = `${JSON.stringify({ id: 1, method: "é" })}\r\n`;
  const long = [
    { jsonrpc: "2.0", id: "a-1", method: "m", params },
    { method: "m", params, id: 0, jsonrpc: "2.0" },
    { method: "m", params: { text: params.text, id: 99 } },
  ];
  const bytes = Buffer.from(short + long.map((message) => `${JSON.stringify(message)}\n${short}`).join(""));
  const property = fc.asyncProperty(fc.array(fc.nat(bytes.length)), async (cuts) => {
    const ends = [0, ...cuts.toSorted((a, b) => a - b), bytes.length];
    const dropped = [];
    const chunks = Readable.from(ends.slice(1).map((end, index) => bytes.subarray(ends[index], end)));
    expect(await text(chunks.pipe(capMessages(1000, (id) => dropped.push(id))))).toBe(short.repeat(4));
    expect(dropped).toEqual(["a-1", 0, undefined]);
  });
  await fc.assert(property, { seed: 3, numRuns: 100 });
});
