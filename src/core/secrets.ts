import { isAddress } from "./address.ts";

/** Shorter strings occur by chance in addresses and prose. */
const SHORTEST_SECRET = 8;

const secrets = new Set<string>();

/** Marks text that must never reach a result, a log or the journal. */
export function keepSecret(text: string | undefined): void {
  if (text && text.length >= SHORTEST_SECRET) secrets.add(text);
}

/** Providers put credentials in a URL's user, password, query or path. */
export function keepUrlSecrets(url: URL): void {
  const pathTokens = url.pathname.split("/").filter((part) => part.length >= 16 || /\d/.test(part));
  const user = url.password ? [] : [url.username];
  // A query also carries plain options, and addresses that results must still be able to show.
  const query = [...url.searchParams].flatMap(([name, value]) =>
    /key|token|secret|auth|pass|sig/i.test(name) || (value.length >= 16 && !isAddress(value)) ? value : [],
  );
  for (const part of [...user, url.password, ...query, ...pathTokens]) keepSecret(part);
}

/** The last line of defence: code should not put a secret in text in the first place. */
export function redact(text: string): string {
  let clean = text;
  for (const secret of secrets) clean = clean.replaceAll(secret, "[redacted]");
  return clean;
}

/** A JSON copy with its strings redacted. Field names are left alone. */
export function redactValues<T>(value: T): T {
  if (typeof value === "string") return redact(value) as T;
  if (value === null || typeof value === "boolean" || Number.isFinite(value)) return value;
  if (Array.isArray(value)) return value.map((item) => redactValues(item ?? null)) as T;
  // Every result passes here, and a trip through JSON text is slow, so only what is not plain data takes it.
  if (Object.getPrototypeOf(value) !== Object.prototype)
    return redactValues(JSON.parse(JSON.stringify(value) ?? "null"));
  const copy = { ...value };
  for (const name in copy) {
    if (copy[name] === undefined) delete copy[name];
    else copy[name] = redactValues(copy[name]);
  }
  return copy;
}
