import { holdBack, setState } from "./buttons.ts";

export const bodyOf = (form: HTMLFormElement, submitter?: HTMLElement | null): URLSearchParams =>
  new URLSearchParams([...new FormData(form, submitter)].map(([name, value]) => [name, String(value)]));

/** Shows a refused form again, with its messages, and puts the focus on the first. */
async function showRefusal(response: Response): Promise<void> {
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  document.getElementById("content")?.replaceWith(page.getElementById("content") ?? page.body.textContent);
  const first = document.querySelector<HTMLElement>("[aria-invalid=true]");
  (first ?? document.querySelector<HTMLElement>("#content [role=alert]"))?.focus();
  document.dispatchEvent(new Event("redrawn"));
}

/** Sent from here, so that a second click sends nothing and a stopped server leaves the page standing. */
async function send(form: HTMLFormElement, submitter: HTMLElement | null): Promise<void> {
  const body = bodyOf(form, submitter);
  setState({ isSending: true });
  try {
    const response = await fetch(form.action, { method: "POST", body });
    if (response.redirected) return location.assign(response.url);
    await showRefusal(response);
    setState({ isSending: false });
  } catch {
    setState({ isSending: false, isOffline: true });
  }
}

export function guardForms(): void {
  document.addEventListener("submit", (event) => {
    if (!(event.target instanceof HTMLFormElement) || event.target.method !== "post") return;
    event.preventDefault();
    void send(event.target, event.submitter);
  });
  // The tab comes up unasked, perhaps under a click that was meant for another window.
  holdBack();
  document.addEventListener("visibilitychange", holdBack);
  addEventListener("pageshow", () => setState({ isSending: false }));
}
