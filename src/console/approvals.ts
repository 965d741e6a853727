import { type Context, Hono } from "hono";
import { html } from "hono/html";
import { describeRequest } from "../owner/request.ts";
import { decide } from "../spend/approval/decide.ts";
import type { Journal } from "../spend/journal/journal.ts";
import { closedRequest, statusOf } from "./views/closed-request.ts";
import { type Html, live } from "./views/parts.ts";
import { sheet } from "./views/sheet.ts";
import { requestPage, waitingList } from "./views/waiting.ts";

function requestOf(c: Context): { operationId: string; approvalId: string } {
  return { operationId: c.req.query("operation") ?? "", approvalId: c.req.query("approval") ?? "" };
}

/** The request, or what became of it. Gives nothing for a sheet that is as the page has `seen` it. */
async function requestRegion(journal: Journal, c: Context): Promise<Html | undefined> {
  const { operationId, approvalId } = requestOf(c);
  const entry = await journal.entry(operationId);
  const source = (seen = ""): string => `request-now?${new URLSearchParams({ ...c.req.query(), seen })}`;
  if (!entry || statusOf(entry, approvalId) !== "needs_approval")
    return live("request", source(), closedRequest(entry, approvalId));
  const revision = String(entry.operation.revision);
  if (c.req.query("seen") === revision) return undefined;
  const view = { find: c.req.query("find")?.trim() ?? "", page: Number(c.req.query("page")) };
  return live("request", source(revision), sheet(await describeRequest(journal, entry.operation), view));
}

export async function waitingRegion(journal: Journal, shownApprovalId = ""): Promise<Html> {
  const others = (await journal.awaiting()).filter(({ approval }) => approval?.id !== shownApprovalId);
  return live("waiting", `waiting?${new URLSearchParams({ approval: shownApprovalId })}`, waitingList(others));
}

/** A page's address names one request, so its terms can never change under the owner's pointer. */
export function approvalRoutes(journal: Journal): Hono {
  return new Hono()
    .get("/request", async (c) => {
      const regions = [await requestRegion(journal, c), await waitingRegion(journal, requestOf(c).approvalId)];
      return c.render(html`${regions}`, { title: "Request", narrow: true });
    })
    .get("/request-now", async (c) => {
      const region = await requestRegion(journal, c);
      return region ? c.html(region) : c.body(null, 204);
    })
    .post("/request", async (c) => {
      const { operationId, approvalId } = requestOf(c);
      const { decision } = await c.req.parseBody();
      if (decision !== "approve" && decision !== "decline") return c.text("Choose Approve or Decline.", 400);
      await decide(journal, { operationId, approvalId, approve: decision === "approve", by: "page" });
      return c.redirect(requestPage({ id: operationId, approval: { id: approvalId } }), 303);
    })
    .get("/waiting", async (c) => c.html(await waitingRegion(journal, requestOf(c).approvalId)))
    .post("/leaving", (c) => c.body(null, 204));
}
