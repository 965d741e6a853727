import { z } from "zod";
import { PurserError } from "../../core/errors.ts";
import { parseJson, parseWebUrl, type WebReply, type WebRequest } from "../web/fetch-public.ts";

export type Fetch = (request: WebRequest) => Promise<WebReply>;

const SCHEME = /^solana(-action)?:/i;
const MOST_RULES = 200;

/** A transfer request is paid as it stands. For the others, a server builds the transaction. */
export type PayLink = { kind: "transfer"; link: string } | { kind: "request" | "action" | "website"; url: string };

function unescaped(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    throw new PurserError("INVALID_INPUT", "This link has a broken % escape.", "Give it exactly as it was issued.");
  }
}

/** The link's own parameters follow the first `?`, since a server's URL that has a query is escaped whole. */
function serverOf(link: string): string {
  const rest = link.replace(SCHEME, "");
  if (/^https?%3a/i.test(rest)) return parseWebUrl(unescaped(rest.split("?")[0] as string)).href;
  const url = parseWebUrl(rest);
  // Issuers do leave a query unescaped, and without it the server may build another payment.
  for (const name of ["label", "message"]) if (url.searchParams.has(name)) url.searchParams.delete(name);
  return url.href;
}

export function parsePayLink(written: string): PayLink {
  const text = written.trim();
  if (/^solana:(?!https?[:%])/i.test(text)) return { kind: "transfer", link: text };
  if (SCHEME.test(text)) return { kind: /^solana:/i.test(text) ? "request" : "action", url: serverOf(text) };
  if (!/^https?:/i.test(text)) {
    const remedy = "Give a solana: or solana-action: link, or an Action's https:// URL. For an address, use transfer.";
    throw new PurserError("INVALID_INPUT", "This is not a payment link.", remedy);
  }
  const url = parseWebUrl(text);
  // A blink carries its Action's link, which may be escaped twice.
  const carried = url.searchParams.get("action") ?? "";
  const inner = /^solana(-action)?%3a/i.test(carried) ? unescaped(carried) : carried;
  return SCHEME.test(inner) ? { kind: "action", url: serverOf(inner) } : { kind: "website", url: url.href };
}

const actionsJson = z.object({ rules: z.array(z.object({ pathPattern: z.string(), apiPath: z.string() })) });

/** What each wildcard stands for: `*` is one segment, and `**` all that are left. */
function matchPath(pattern: string, path: string): string[] | undefined {
  const [wanted, given] = [pattern.split("/"), path.split("/")];
  const found: string[] = [];
  for (const [index, segment] of wanted.entries()) {
    if (segment === "**") return [...found, given.slice(index).join("/")];
    if (segment === "*" && given[index]) found.push(given[index]);
    else if (segment !== given[index]) return undefined;
  }
  return wanted.length === given.length ? found : undefined;
}

/** The Action that a site's `actions.json` gives for a page. With no rule, the page may be the Action itself. */
export async function actionOfPage(page: URL, fetch: Fetch): Promise<URL> {
  const { text } = await fetch({ url: new URL("/actions.json", page), method: "GET" });
  for (const { pathPattern, apiPath } of actionsJson.safeParse(parseJson(text)).data?.rules.slice(0, MOST_RULES) ??
    []) {
    const parts = matchPath(pathPattern.replace(page.origin, ""), page.pathname);
    if (!parts) continue;
    const url = parseWebUrl(
      apiPath.replace(/\*\*?/g, () => parts.shift() ?? ""),
      page,
    );
    for (const [name, value] of page.searchParams) url.searchParams.append(name, value);
    return url;
  }
  return page;
}
