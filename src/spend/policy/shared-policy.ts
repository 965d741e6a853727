import { createHash } from "node:crypto";

/** A running server renews its file this often, and one that has not for `LAPSE_MS` is taken to have stopped. */
const RENEW_MS = 60_000;
const LAPSE_MS = 5 * 60_000;

/** One server's `policy.json`. */
export interface SharedFile {
  /** The machine and the file's path. */
  server: string;
  text: string;
  seenAt: number;
}

/** The policy as PostgreSQL keeps it. The saved text and every file that it has not replaced all bind. */
export interface SharedPolicy {
  version: 1;
  /** What the owner last saved in the console. */
  saved?: string;
  /** Digests of the files that were there at a save. */
  replaced: string[];
  files: SharedFile[];
}

export const NOTHING_SHARED: SharedPolicy = { version: 1, replaced: [], files: [] };

export const digestOf = (text: string): string => createHash("sha256").update(text).digest("hex");

export const isReplaced = ({ replaced }: SharedPolicy, { text }: SharedFile): boolean =>
  replaced.includes(digestOf(text));

/** With this server's file as it is now. Gives the same object if there is nothing to store. */
export function withFile(shared: SharedPolicy, server: string, text: string | undefined, time: number): SharedPolicy {
  const own = shared.files.find((file) => file.server === server);
  const others = shared.files.filter((file) => file !== own);
  const running = others.filter(({ seenAt }) => time - seenAt < LAPSE_MS);
  // A server that stops never leaves the others with no policy.
  const kept = running.length > 0 || text !== undefined || shared.saved !== undefined ? running : others;
  const isCurrent = own?.text === text && (!own || Math.abs(time - own.seenAt) < RENEW_MS);
  if (isCurrent && kept.length === others.length) return shared;
  const files = text === undefined ? kept : [...kept, { server, text, seenAt: time }];
  return { ...shared, files: files.toSorted((a, b) => (a.server < b.server ? -1 : 1)) };
}

/** A save replaces the files as they are now. One that is edited later binds again. */
export function withSaved(shared: SharedPolicy, saved: string): SharedPolicy {
  const replaced = new Set([...shared.replaced, ...shared.files.map(({ text }) => digestOf(text))]);
  return { ...shared, saved, replaced: [...replaced] };
}
