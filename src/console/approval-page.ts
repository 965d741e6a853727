import { Hono } from "hono";
import type { Books } from "../owner/current.ts";
import type { PageState } from "../spend/approval/owner-channel.ts";
import type { Operation } from "../spend/journal/records.ts";
import { approvalRoutes, pausedRegion } from "./approvals.ts";
import { openBrowser } from "./browser.ts";
import { openSite, type Site } from "./site.ts";
import { requestPage } from "./views/waiting.ts";

/** An open page polls, and a browser may slow a hidden tab to once a minute. */
const TAB_SILENCE_MS = 90_000;
/** A tab that says it is leaving may only be going to the next page. */
const LEAVING_MS = 3000;
/** How long a browser may take to start. */
const OPENING_MS = 20_000;

/** What a server opens for its owner: the waiting requests, and none of the console's other powers. */
export class ApprovalPage {
  private readonly books: Books;
  private site?: Site;
  /** Requests that have had a tab of their own. */
  private opened = new Set<string | undefined>();
  private openUntil = 0;
  private openingUntil = 0;
  private queue: Promise<unknown> = Promise.resolve();

  constructor(books: Books) {
    this.books = books;
  }

  /** One at a time, so that calls made at once share a tab. */
  show(operation: Operation): Promise<void> {
    const shown = this.queue.then(() => this.showNow(operation));
    this.queue = shown.catch(() => {});
    return shown;
  }

  /** Only a request from the browser proves that a page is open: an opener may succeed and show nothing. */
  state(): PageState {
    if (performance.now() < this.openUntil) return "open";
    return performance.now() < this.openingUntil ? "opening" : "closed";
  }

  async close(): Promise<void> {
    await this.queue;
    await this.site?.close();
  }

  private async showNow(operation: Operation): Promise<void> {
    const waiting = (await this.books.journal.awaiting()).map(({ approval }) => approval?.id);
    this.opened = new Set(waiting.filter((id) => this.opened.has(id)));
    if (this.opened.has(operation.approval?.id)) return;
    // A tab that still awaits an answer lists the later requests under its own.
    if (this.state() !== "closed" && this.opened.size > 0) return;

    this.site ??= await openSite(this.pages(), { notice: () => pausedRegion(this.books.journal) });
    if (!(await openBrowser(this.site.ticket(requestPage(operation))))) return;
    this.opened.add(operation.approval?.id);
    this.openingUntil = performance.now() + OPENING_MS;
  }

  private pages(): Hono {
    return new Hono()
      .use((c, next) => {
        const isLeaving = c.req.path.endsWith("/leaving");
        this.openUntil = performance.now() + (isLeaving ? LEAVING_MS : TAB_SILENCE_MS);
        if (isLeaving) this.openingUntil = 0;
        return next();
      })
      .route("/", approvalRoutes(this.books));
  }
}
