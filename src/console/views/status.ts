import { html } from "hono/html";
import type { Pause } from "../../spend/journal/pause.ts";
import { type Html, time } from "./parts.ts";

export function pausedNotice(pause: Pause | undefined): Html {
  if (!pause) return html``;
  return html`<p class="note warn" role="status">
    <b>Signing is paused</b> since ${time(pause.since)} UTC. Nothing is signed until you resume, not even what you approve.
    What was already sent can still land.
  </p>`;
}

/** The right-hand end of the console's header. */
export function controls(waiting: number, isPaused: boolean): Html {
  const button = isPaused
    ? html`<button name="signing" value="resume" class="primary" data-deliberate>Resume<span class="unseen"> signing</span></button>`
    : html`<button name="signing" value="pause">Pause signing</button>`;
  return html`${waiting > 0 && html`<a id="count" class="badge warn" href="wallet#waiting">${waiting} waiting</a>`}
    <form id="signing" method="post" action="signing">${button}</form>`;
}
