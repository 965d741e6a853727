import { PurserError } from "../../core/errors.ts";

/** A config's text, edited in place so that the rest stays as it was typed. */
export interface ConfigFormat {
  /** The object at these keys, and where it is. It throws for a file that cannot be edited safely. */
  read(keys: string[]): { value: Record<string, unknown>; place: string } | undefined;
  set(text: string, keys: string[], value: unknown): string;
  remove(text: string, keys: string[]): string;
}

export function placeIn(path: string, text: string, offset: number): string {
  const lines = text.slice(0, offset).split(/\r\n?|\n/);
  return `${path}, line ${lines.length}, column ${(lines.at(-1)?.length ?? 0) + 1}`;
}

/** Names the place and never quotes it: these files hold other servers' keys. */
export function broken(place: string, problem: string, remedy: string): never {
  const next = `${remedy}, then run this again. The file was not changed.`;
  throw new PurserError("INVALID_SETTING", `${place}: ${problem}.`, next);
}
