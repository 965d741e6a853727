import { type Context, Hono } from "hono";
import { html } from "hono/html";
import { type Books, currentRequest, decideCurrent } from "../owner/current.ts";
import { describeRequest } from "../owner/request.ts";
import type { Journal } from "../spend/journal/journal.ts";
import { readPause } from "../spend/journal/pause.ts";
import { statusOf } from "../spend/journal/records.ts";
import { closedRequest } from "./views/closed-request.ts";
import { type Html, linkTo, live } from "./views/parts.ts";
import { sheet } from "./views/sheet.ts";
import { pausedNotice } from "./views/status.ts";
import { approvedList, requestPage, waitingList } from "./views/waiting.ts";

function requestOf(c: Context): { operationId: string; approvalId: string } {
  return { operationId: c.req.query("operation") ?? "", approvalId: c.req.query("approval") ?? "" };
}

/** The request, or what became of it. Gives nothing for a sheet that is as the page has `seen` it. */
async function requestRegion(books: Books, c: Context): Promise<Html | undefined> {
  const { operationId, approvalId } = requestOf(c);
  const operation = await currentRequest(books, operationId);
  const source = (seen?: string): string => linkTo("request-now", { ...c.req.query(), seen });
  if (!operation || operation.approval?.id !== approvalId || statusOf(operation) !== "needs_approval")
    return live("request", source(), closedRequest(await books.journal.find(operationId), approvalId));
  const revision = String(operation.revision);
  if (c.req.query("seen") === revision) return undefined;
  const view = { find: c.req.query("find")?.trim() ?? "", page: Number(c.req.query("page")) };
  return live("request", source(revision), sheet(await describeRequest(books.journal, operation), view));
}

/** Every open request but the one on show. */
export async function waitingRegion(journal: Journal, shownApprovalId?: string): Promise<Html> {
  const [waiting = [], approved = []] = [await journal.awaiting(), await journal.approved()].map((requests) =>
    requests.filter(({ approval }) => approval?.id !== shownApprovalId),
  );
  const lists = html`${approvedList(approved)}${waitingList(waiting)}`;
  return live("waiting", linkTo("waiting", { approval: shownApprovalId }), lists);
}

export async function pausedRegion(journal: Journal): Promise<Html> {
  return live("paused", "paused", pausedNotice(await journal.read(readPause)));
}

/** A page's address names one request, so its terms can never change under the owner's pointer. */
export function approvalRoutes(books: Books): Hono {
  const { journal } = books;
  return new Hono()
    .get("/request", async (c) => {
      const regions = [await requestRegion(books, c), await waitingRegion(journal, requestOf(c).approvalId)];
      return c.render(html`${regions}`, { title: "Request", narrow: true });
    })
    .get("/request-now", async (c) => {
      const region = await requestRegion(books, c);
      return region ? c.html(region) : c.body(null, 204);
    })
    .post("/request", async (c) => {
      const { operationId, approvalId } = requestOf(c);
      const { decision } = await c.req.parseBody();
      if (decision !== "approve" && decision !== "decline") return c.text("Choose Approve or Decline.", 400);
      await decideCurrent(books, { operationId, approvalId, approve: decision === "approve", by: "page" });
      return c.redirect(requestPage({ id: operationId, approval: { id: approvalId } }), 303);
    })
    .get("/waiting", async (c) => c.html(await waitingRegion(journal, requestOf(c).approvalId)))
    .get("/paused", async (c) => c.html(await pausedRegion(journal)))
    .post("/leaving", (c) => c.body(null, 204));
}
