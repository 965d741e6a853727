import { html } from "hono/html";
import type { Html } from "./parts.ts";

/** A link in the console's header. */
export interface Tab {
  page: string;
  title: string;
}

/** What surrounds each page of a site. */
export interface Frame {
  tabs?: readonly Tab[];
  controls?(): Promise<Html>;
  /** Stands above each page. */
  notice(): Promise<Html>;
}

interface Page {
  title: string;
  narrow?: boolean;
}

declare module "hono" {
  interface ContextRenderer {
    // biome-ignore lint/style/useShorthandFunctionType: only an interface can extend Hono's own.
    (content: Html, page: Page): Response | Promise<Response>;
  }
}

export async function layout(content: Html, { title, narrow }: Page, frame: Frame): Promise<Html> {
  const { tabs = [] } = frame;
  // A journal that cannot be read must not take the pages that need none with it.
  const [controls, notice] = await Promise.all([frame.controls?.().catch(() => {}), frame.notice().catch(() => {})]);
  const links = tabs.map(
    (tab) => html`<a href="${tab.page}" aria-current="${tab.title === title ? "page" : "false"}">${tab.title}</a>`,
  );
  return html`<!doctype html>
<html lang="en">
<head>
  <meta charset="utf-8">
  <meta name="viewport" content="width=device-width, initial-scale=1">
  <title>${title} · Purser</title>
  <link rel="icon" href="data:,">
  <link rel="stylesheet" href="style.css">
  <script type="module" src="script.js"></script>
</head>
<body>
  ${tabs.length > 0 && html`<header class="top"><b>Purser</b><nav aria-label="Console">${links}</nav>${controls}</header>`}
  <main class="${narrow ? "narrow" : "wide"}">
    <p id="offline" class="note bad" role="alert" hidden>
      <b>Purser has stopped.</b> This page is out of date, and its buttons do nothing. Whatever was waiting is kept for
      its time, and the console can decide it.
    </p>
    ${notice}
    <div id="content">${content}</div>
  </main>
</body>
</html>`;
}
