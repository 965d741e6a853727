import type { ApprovalPage } from "../console/approval-page.ts";
import type { Configuration } from "../core/settings.ts";
import { commandLine } from "../owner/command-line.ts";
import type { Books } from "../owner/current.ts";
import { describeRequest } from "../owner/request.ts";
import { requestText } from "../owner/request-text.ts";
import type { OwnerChannel, PageState } from "../spend/approval/owner-channel.ts";
import type { Operation } from "../spend/journal/records.ts";

/** A server's ways to its owner. The page's code loads when the first request needs it. */
export class OwnerDesk implements OwnerChannel {
  private readonly configuration: Configuration;
  private readonly books: Books;
  private loading?: Promise<ApprovalPage>;
  private page?: ApprovalPage;

  constructor(configuration: Configuration, books: Books) {
    this.configuration = configuration;
    this.books = books;
  }

  async question(operation: Operation): Promise<string> {
    return requestText(await describeRequest(this.books.journal, operation));
  }

  /** A page that cannot open must not fail the call: `purser approve` still works. */
  async show(operation: Operation): Promise<void> {
    if (!this.configuration.settings.openBrowser) return;
    this.loading ??= import("../console/approval-page.ts").then(({ ApprovalPage }) => {
      this.page = new ApprovalPage(this.books);
      return this.page;
    });
    await this.loading.then((page) => page.show(operation)).catch(() => {});
  }

  pageState(): PageState {
    return this.page?.state() ?? "closed";
  }

  approveCommand(operationId: string): string {
    return commandLine(this.configuration, "approve", operationId);
  }

  async close(): Promise<void> {
    await this.loading?.then((page) => page.close()).catch(() => {});
  }
}
