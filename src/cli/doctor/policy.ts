import { knownSymbol, SOL } from "../../core/known-tokens.ts";
import type { Network } from "../../core/networks.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import { isCovered } from "../../spend/policy/budgets.ts";
import { type Policy, policyPath } from "../../spend/policy/load-policy.ts";
import { callerNotices, wordPolicyNotice } from "../../spend/policy/notices.ts";
import { USD } from "../../spend/policy/quantity.ts";
import { policyOn, readPolicy } from "../../spend/policy/store.ts";
import { type Finding, fail, findingOf, ok, warn } from "./finding.ts";

function checkLimits(policy: Policy, path: string, network: Network): Finding {
  const { mode, limits, overLimit } = policy;
  if (mode === "unlimited") return ok("There is no policy.json, so nothing is limited on this test network.");
  if (mode === "ask-always") return ok(`Every operation needs your approval until ${path} sets limits.`);
  const beyond = overLimit === "ask" ? "needs your approval" : "is refused";
  if (!isCovered(policy, SOL))
    return warn(`${path} has no limit for SOL, which pays the fees, so every operation ${beyond}.`, "Add limits.SOL.");
  const unbounded = limits.get(USD)?.perDay ? [] : [...limits].filter(([, { perDay }]) => perDay === undefined);
  if (unbounded.length > 0) {
    const tokens = unbounded.map(([token]) => knownSymbol(network, token) ?? token).join(", ");
    return warn(`${path} has no perDay for ${tokens}, so many small payments can take all of it.`, "Add perDay.");
  }
  const limited = limits.has(USD) ? "all outflows in dollars" : `${limits.size} of the tokens`;
  return ok(`${path} limits ${limited} on ${network}. Anything beyond ${beyond}.`);
}

export async function checkPolicy(runtime: Runtime, network: Network): Promise<Finding[]> {
  const { home, databaseUrl } = runtime.settings;
  const path = databaseUrl ? "The policy in PostgreSQL" : policyPath(home);
  try {
    const policy = policyOn(await readPolicy(runtime), network);
    const notices = [...policy.notices, ...(await callerNotices(runtime.journal, policy))];
    const limits = checkLimits(policy, policy.mode === "file" ? path : policyPath(home), network);
    return [limits, ...notices.map((notice) => warn(wordPolicyNotice(notice), "See Limits in purser console."))];
  } catch (error) {
    const remedy = `Correct ${policyPath(home)}. Nothing can be signed until then.`;
    return [findingOf(error, (text, fix) => fail(text, databaseUrl ? fix : remedy))];
  }
}
