import { bodyOf } from "./forms.ts";

/** A pause in the typing. */
const AFTER_MS = 250;

async function show(form: HTMLFormElement, source: string): Promise<void> {
  const response = await fetch(source, { method: "POST", body: bodyOf(form) });
  const preview = document.getElementById("preview");
  if (response.ok && preview) preview.innerHTML = await response.text();
}

/** A form with `data-preview` says what it would do while it is filled in. */
export function previewForms(): void {
  let typing: number | undefined;
  document.addEventListener("input", ({ target }) => {
    const form = target instanceof Element ? target.closest("form") : null;
    const source = form?.dataset.preview;
    if (!form || !source) return;
    clearTimeout(typing);
    typing = setTimeout(() => show(form, source).catch(() => {}), AFTER_MS);
  });
}
