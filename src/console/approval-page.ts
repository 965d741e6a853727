import { Hono } from "hono";
import type { Journal } from "../spend/journal/journal.ts";
import type { Operation } from "../spend/journal/records.ts";
import { approvalRoutes } from "./approvals.ts";
import { openBrowser } from "./browser.ts";
import { openSite, type Site } from "./site.ts";
import { requestPage } from "./views/waiting.ts";

/** An open page polls, and a browser may slow a hidden tab to once a minute. */
const TAB_SILENCE_MS = 90_000;

/** What a server opens for its owner: the waiting requests, and none of the console's other powers. */
export class ApprovalPage {
  private readonly journal: Journal;
  private site?: Site;
  /** Requests that have had a tab of their own. */
  private opened = new Set<string | undefined>();
  private heardAt = Number.NEGATIVE_INFINITY;
  private queue: Promise<unknown> = Promise.resolve();

  constructor(journal: Journal) {
    this.journal = journal;
  }

  /** Resolves to whether the request is before the owner. One at a time, so that calls made at once share a tab. */
  show(operation: Operation): Promise<boolean> {
    const shown = this.queue.then(() => this.showNow(operation));
    this.queue = shown.catch(() => {});
    return shown;
  }

  async close(): Promise<void> {
    await this.queue;
    await this.site?.close();
  }

  private async showNow(operation: Operation): Promise<boolean> {
    const waiting = (await this.journal.awaiting()).map(({ approval }) => approval?.id);
    this.opened = new Set(waiting.filter((id) => this.opened.has(id)));
    const isTabOpen = performance.now() - this.heardAt < TAB_SILENCE_MS;
    if (this.opened.has(operation.approval?.id)) return isTabOpen;
    // A tab that still awaits an answer lists the later requests under its own.
    if (isTabOpen && this.opened.size > 0) return true;

    this.site ??= await openSite(this.pages());
    if (!(await openBrowser(this.site.ticket(requestPage(operation))))) return false;
    this.opened.add(operation.approval?.id);
    this.heardAt = performance.now();
    return true;
  }

  private pages(): Hono {
    return new Hono()
      .use((_c, next) => {
        this.heardAt = performance.now();
        return next();
      })
      .route("/", approvalRoutes(this.journal));
  }
}
