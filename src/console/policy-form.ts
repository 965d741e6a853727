import { createHash } from "node:crypto";
import { isAddress } from "../core/address.ts";
import { PurserError } from "../core/errors.ts";
import { NETWORKS } from "../core/networks.ts";
import { asFileText, saveFile } from "../core/save-file.ts";
import { cleanText } from "../core/untrusted.ts";
import { parsePolicyFile, policyOf, policyPath, readPolicyText } from "../spend/policy/load-policy.ts";

const SINGLE_FIELDS = ["overLimit", "maxFee", "maxSlippageBps", "maxPriceImpactPercent"] as const;
export type SingleField = (typeof SINGLE_FIELDS)[number];

/** The limits form as typed. An empty field leaves its key out of the file. */
export interface PolicyForm extends Record<SingleField, string> {
  /** Names the file's text that the form was filled from. Empty when there was no file. */
  basis: string;
  limits: { token: string; perOperation: string; perDay: string }[];
  onlyListed: boolean;
  recipients: string;
}

const basisOf = (text: string | undefined): string =>
  text === undefined ? "" : createHash("sha256").update(text).digest("hex");

const singles = (read: (name: SingleField) => string): Record<SingleField, string> =>
  Object.fromEntries(SINGLE_FIELDS.map((name) => [name, read(name)])) as Record<SingleField, string>;

function refuse(problem: string, remedy = "Correct it and save again."): never {
  throw new PurserError("INVALID_INPUT", `Nothing was saved. ${problem}`, remedy);
}

export function formOfFile(text: string | undefined): PolicyForm {
  const file = parsePolicyFile(text ?? "{}");
  const written = JSON.parse(text ?? "{}");
  return {
    ...singles((name) => (name in written ? String(file[name]) : "")),
    basis: basisOf(text),
    limits: Object.entries(file.limits).map(([token, { perOperation = "", perDay = "" }]) => ({
      token,
      perOperation,
      perDay,
    })),
    onlyListed: !!file.recipients,
    recipients: file.recipients?.join("\n") ?? "",
  };
}

export function formOfBody(body: URLSearchParams): PolicyForm {
  const field = (name: string, row = 0): string => body.getAll(name)[row]?.trim() ?? "";
  const limits = body.getAll("token").map((token, row) => ({
    token: token.trim(),
    perOperation: field("perOperation", row),
    perDay: field("perDay", row),
  }));
  return {
    ...singles(field),
    basis: field("basis"),
    limits: limits.filter((row) => Object.values(row).some(Boolean)),
    onlyListed: body.has("onlyListed"),
    recipients: field("recipients"),
  };
}

function limitsOf({ limits }: PolicyForm): object {
  const named = new Set<string>();
  for (const { token } of limits) {
    if (!token) refuse("A row has an amount and no token.");
    if (named.has(token)) refuse(`"${cleanText(token)}" has two rows.`);
    named.add(token);
  }
  return Object.fromEntries(
    limits.map(({ token, perOperation, perDay }) => [
      token,
      { perOperation: perOperation || undefined, perDay: perDay || undefined },
    ]),
  );
}

function recipientsOf({ onlyListed, recipients }: PolicyForm): string[] | undefined {
  const listed = [...new Set(recipients.split(/[\s,;"]+/).filter(Boolean))];
  if (!onlyListed && listed.length > 0)
    refuse("Recipients are listed, but the list is not in force.", "Tick its box, or empty it.");
  const wrong = listed.find((item) => !isAddress(item));
  if (wrong) refuse(`The recipient "${cleanText(wrong, 50)}" is not a Solana address.`);
  return onlyListed ? listed : undefined;
}

/** Checked by the policy's own parser, for every network. Amounts are written as it read them, so "0,5" is "0.5". */
function checked(policy: Record<string, unknown>): string {
  try {
    const text = JSON.stringify(policy);
    for (const network of NETWORKS) policyOf(text, network);
    const { limits, maxFee } = parsePolicyFile(text);
    return asFileText({ ...policy, limits, maxFee: policy.maxFee && maxFee });
  } catch (error) {
    if (!(error instanceof PurserError)) throw error;
    refuse(error.message);
  }
}

/** Keeps the keys that the form does not show, and never replaces an edit that was made after it was filled. */
export function savePolicy(home: string, form: PolicyForm): void {
  const assertUnchanged = (): string | undefined => {
    const text = readPolicyText(home);
    if (basisOf(text) === form.basis) return text;
    refuse("policy.json has changed since this form was opened.", "Open Limits again to start from the new file.");
  };
  const number = (typed: string): number | undefined => (typed ? Number(typed) : undefined);
  const text = checked({
    ...JSON.parse(assertUnchanged() ?? '{"version":1}'),
    limits: limitsOf(form),
    recipients: recipientsOf(form),
    maxFee: form.maxFee || undefined,
    maxSlippageBps: number(form.maxSlippageBps),
    maxPriceImpactPercent: number(form.maxPriceImpactPercent),
    overLimit: form.overLimit || undefined,
  });
  // Checking a long list of recipients takes a while.
  assertUnchanged();
  saveFile(policyPath(home), text);
}
