import { Transform } from "node:stream";

const NEWLINE = 10;
const EDGE_BYTES = 500;
const ID = String.raw`"id"\s*:\s*(\d{1,15}|"[\w .:/-]*")`;
const OTHER = String.raw`"(?:jsonrpc|method)"\s*:\s*"[^"]*"`;
/** Clients write a request's id before its params or after them, so it is in the first or the last few bytes. */
const ID_FIRST = new RegExp(String.raw`^\s*\{\s*(?:${OTHER}\s*,\s*)*${ID}`);
const ID_LAST = new RegExp(String.raw`${ID}\s*(?:,\s*${OTHER}\s*)*\}\s*$`);

/** Passes on whole lines. One over `maxBytes` is dropped as it arrives, and reported with its id if that is found. */
export function capMessages(maxBytes: number, onDropped: (id: string | number | undefined) => void): Transform {
  let [pieces, bytes, head, tail]: [Buffer[], number, string, string] = [[], 0, "", ""];

  function take(piece: Buffer): void {
    bytes += piece.length;
    head += piece.toString("latin1", 0, EDGE_BYTES - head.length);
    tail = (tail + piece.subarray(-EDGE_BYTES).toString("latin1")).slice(-EDGE_BYTES);
    if (bytes > maxBytes) pieces = [];
    else pieces.push(piece);
  }

  function endLine(output: Transform): void {
    if (bytes <= maxBytes) output.push(Buffer.concat(pieces));
    else {
      const id = (ID_FIRST.exec(head) ?? ID_LAST.exec(tail))?.[1];
      onDropped(id?.startsWith('"') ? id.slice(1, -1) : id && Number(id));
    }
    [pieces, bytes, head, tail] = [[], 0, "", ""];
  }

  return new Transform({
    transform(chunk: Buffer, _encoding, done) {
      for (let start = 0; start < chunk.length; ) {
        const end = chunk.indexOf(NEWLINE, start) + 1;
        take(chunk.subarray(start, end || undefined));
        if (end) endLine(this);
        start = end || chunk.length;
      }
      done();
    },
  });
}
