/** An auth-param with its value, quoted or bare; or else a bare word, which names a scheme. */
const PART = /([\w!#$%&'*+.^`|~-]+)(?:\s*=\s*(?:"((?:[^"\\]|\\.)*)"|([^\s,]*)))?/g;

/** The makers' servers write what is not Latin-1 as `\uXXXX`. */
const unquote = (quoted: string): string =>
  quoted.replace(/\\(?:u([\da-fA-F]{4})|(.))/g, (_, code?: string, plain = "") =>
    code ? String.fromCharCode(Number.parseInt(code, 16)) : plain,
  );

/** The parameters of each `Payment` challenge in a `WWW-Authenticate` header. */
export function paymentChallenges(header: string): Record<string, string>[] {
  const challenges: { scheme: string; parameters: [string, string][] }[] = [];
  for (const [, name = "", quoted, bare] of header.matchAll(PART)) {
    const value = quoted === undefined ? bare : unquote(quoted);
    if (value === undefined) challenges.push({ scheme: name.toLowerCase(), parameters: [] });
    else challenges.at(-1)?.parameters.push([name.toLowerCase(), value]);
  }
  return challenges
    .filter(({ scheme }) => scheme === "payment")
    .map(({ parameters }) => Object.fromEntries(parameters));
}
