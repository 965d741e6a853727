import { Hono } from "hono";
import { html } from "hono/html";
import { policyOf, policyPath, readPolicyText } from "../spend/policy/load-policy.ts";
import { formOfBody, formOfFile, type PolicyForm, savePolicy } from "./policy-form.ts";
import { limitsPage } from "./views/limits.ts";
import { type Html, problem, success } from "./views/parts.ts";

const PAGE = { title: "Limits" };

/** A file that cannot be read gets no form, since saving one would lose what it holds. */
function fromFile(home: string, isJustSaved: boolean): Html {
  let form: PolicyForm | undefined;
  try {
    const text = readPolicyText(home);
    form = formOfFile(text);
    policyOf(text, "mainnet");
    return limitsPage(policyPath(home), form, isJustSaved ? success("Saved. It applies at once.") : html``);
  } catch (error) {
    return limitsPage(policyPath(home), form, problem(error));
  }
}

export function limitRoutes(home: string): Hono {
  return new Hono()
    .get("/limits", (c) => c.render(fromFile(home, c.req.query("saved") !== undefined), PAGE))
    .post("/limits", async (c) => {
      const form = formOfBody(new URLSearchParams(await c.req.text()));
      try {
        savePolicy(home, form);
        return c.redirect("limits?saved", 303);
      } catch (error) {
        c.status(422);
        return c.render(limitsPage(policyPath(home), form, problem(error)), PAGE);
      }
    });
}
