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
  for (const part of [...user, url.password, ...url.searchParams.values(), ...pathTokens]) keepSecret(part);
}

/** The last line of defence: code should not put a secret in text in the first place. */
export function redact(text: string): string {
  let clean = text;
  for (const secret of secrets) clean = clean.replaceAll(secret, "[redacted]");
  return clean;
}
