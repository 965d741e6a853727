import type { IncomingMessage } from "node:http";
import { PARSE_ERROR } from "@modelcontextprotocol/server";
import { refusal } from "./refusal.ts";

const UTF8 = new TextDecoder();

function tooLarge(maxBytes: number): Response {
  const response = refusal(413, `The body may not be over ${maxBytes} bytes.`);
  response.headers.set("connection", "close");
  return response;
}

/** Undefined as soon as there are too many. */
function readBytes(incoming: IncomingMessage, maxBytes: number): Promise<Buffer | undefined> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let bytes = 0;
    incoming.on("data", (chunk: Buffer) => {
      bytes += chunk.length;
      if (bytes > maxBytes) resolve(undefined);
      else chunks.push(chunk);
    });
    incoming.on("end", () => resolve(Buffer.concat(chunks))).on("error", reject);
    if (incoming.destroyed) reject(new Error("the client has gone"));
  });
}

/** A request's JSON, or the response that refuses it. Read from Node's own stream: a web stream costs far more. */
export async function readJson(incoming: IncomingMessage, maxBytes: number): Promise<unknown> {
  if (Number(incoming.headers["content-length"]) > maxBytes) return tooLarge(maxBytes);
  try {
    const bytes = await readBytes(incoming, maxBytes);
    return bytes ? JSON.parse(UTF8.decode(bytes)) : tooLarge(maxBytes);
  } catch {
    return refusal(400, "The body is not JSON.", PARSE_ERROR);
  }
}
