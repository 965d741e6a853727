import { type Context, Hono } from "hono";
import { decide } from "../spend/approval/decide.ts";
import type { Journal } from "../spend/journal/journal.ts";
import { closedRequest, standingOf } from "./views/closed-request.ts";
import { sheet } from "./views/sheet.ts";
import { requestPage, waitingList } from "./views/waiting.ts";

function requestOf(c: Context): { operationId: string; approvalId: string } {
  return { operationId: c.req.query("operation") ?? "", approvalId: c.req.query("approval") ?? "" };
}

/** A page's address names one request, so its terms can never change under the owner's pointer. */
export function approvalRoutes(journal: Journal): Hono {
  return new Hono()
    .get("/request", async (c) => {
      const { operationId, approvalId } = requestOf(c);
      const others = waitingList(await journal.awaiting(), approvalId);
      const entry = await journal.entry(operationId);
      if (!entry || standingOf(entry, approvalId) !== "needs_approval")
        return c.render(closedRequest(entry, approvalId, others), { title: "Request", narrow: true });
      const view = { find: c.req.query("find")?.trim() ?? "", page: Number(c.req.query("page")) };
      return c.render(sheet(entry.operation, view, others), { title: "Approve?", narrow: true });
    })
    .post("/request", async (c) => {
      const { operationId, approvalId } = requestOf(c);
      const { decision } = await c.req.parseBody();
      if (decision !== "approve" && decision !== "decline") return c.text("Choose Approve or Decline.", 400);
      await decide(journal, { operationId, approvalId, approve: decision === "approve", by: "page" });
      return c.redirect(requestPage({ id: operationId, approval: { id: approvalId } }), 303);
    })
    .get("/waiting", async (c) => {
      const { operationId, approvalId } = requestOf(c);
      const entry = operationId ? await journal.entry(operationId) : undefined;
      const list = String(waitingList(await journal.awaiting(), approvalId));
      return c.json({ status: standingOf(entry, approvalId), list });
    });
}
