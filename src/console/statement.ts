import { Hono } from "hono";
import { html } from "hono/html";
import { readTypedStatement, type Typed } from "../actions/books/typed-statement.ts";
import { now } from "../core/clock.ts";
import { withWait } from "../core/deadline.ts";
import { isoTime } from "../core/lenient.ts";
import { ENDINGS, FORMATS, renderStatement } from "../tools/books/formats.ts";
import type { ConsoleServices } from "./services.ts";
import { problem } from "./views/parts.ts";
import { statementForm, statementView } from "./views/statement.ts";

/** The chain is read only once the form is sent, since that can take long. */
export function statementRoutes({ context, settings }: ConsoleServices): Hono {
  return new Hono().get("/statement", async (c) => {
    const today = isoTime(now()).slice(0, 10);
    const { since, until = today, owner, token, format: wanted } = c.req.query();
    const asked: Typed = { since: since ?? `${today.slice(0, 8)}01`, until, owner, token };
    const page = (content?: unknown): Response | Promise<Response> =>
      c.render(html`<h1>Statement</h1>${statementForm(asked)}${content}`, { title: "Statement" });
    if (since === undefined) return page();
    try {
      const statement = await withWait(settings.waitMs, c.req.raw.signal, (wait) =>
        readTypedStatement(context(wait), asked),
      );
      const format = FORMATS.find((name) => name === wanted);
      if (!format || statement.unfinished) return page(statementView(statement, asked));
      const days = [statement.since, statement.until].map((time) => time.slice(0, 10)).join("-to-");
      const name = `${format === "koinly" ? format : "statement"}-${days}${ENDINGS[format]}`;
      return c.body(Buffer.from(await renderStatement(statement, format)), 200, {
        "Content-Type": "application/octet-stream",
        "Content-Disposition": `attachment; filename="${name}"`,
      });
    } catch (error) {
      return page(problem(error));
    }
  });
}
