import { z } from "zod";
import { PurserError } from "../../core/errors.ts";
import { figure, maybe, rows, words } from "../../core/lenient.ts";
import type { Service } from "../../core/service-request.ts";
import type { Fetched, ServiceCall } from "../../core/services.ts";
import { quoteStranger } from "../../core/untrusted.ts";
import { type Finding, worstFirst } from "../finding.ts";

const SOURCE = "RugCheck";
const MOST_RISKS = 12;

const risk: z.ZodType<Finding> = z
  .object({ name: z.string(), value: words(30), description: words(120), level: words(20) })
  .transform(({ name, value, description, level }) => ({
    level: level === "danger" || level === "info" ? level : "warning",
    message: quoteStranger(`${name}${value && ` (${value})`}${description && `: ${description}`}`, 200),
    source: SOURCE,
  }));

function scoreFinding(score: number | null, risks: number): Finding {
  const listed = `RugCheck lists ${risks} risk${risks === 1 ? "" : "s"}`;
  const scored = score === null ? "" : ` and scores it ${score} of 100, where higher is riskier`;
  return { level: "info", message: `${listed}${scored}.`, source: SOURCE };
}

// lpLockedPct is left out: it has read 100 for a token with no LP at all, and 0 for a sound one.
const summary: z.ZodType<Finding[]> = z
  .object({ risks: rows(risk).nullable(), score_normalised: figure })
  .transform(({ risks, score_normalised }) => [
    ...worstFirst(risks ?? []).slice(0, MOST_RISKS),
    scoreFinding(score_normalised, risks?.length ?? 0),
  ]);

function noReport(status: number, body: unknown): PurserError | undefined {
  if ((status !== 400 && status !== 404) || body === undefined) return undefined;
  const remedy = "That says nothing either way; a new token gets one after some minutes.";
  return new PurserError("NOT_FOUND", "RugCheck has no report on this token.", remedy);
}

export function getRugCheckFindings(call: ServiceCall, mint: string): Promise<Fetched<Finding[]>> {
  const rugcheck: Service = {
    name: SOURCE,
    baseUrl: call.services.settings.baseUrls.rugcheck ?? "https://api.rugcheck.xyz/v1",
    perMinute: 15,
    reason: (body) => maybe(z.object({ error: z.string() })).parse(body)?.error,
    refusal: noReport,
  };
  return call.services.get(rugcheck, { path: `/tokens/${mint}/report/summary`, reply: summary, freshMs: 60_000 }, call);
}
