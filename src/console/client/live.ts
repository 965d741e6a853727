import morphdom from "morphdom";
import { holdBack, setState } from "./buttons.ts";
import { showCountdowns } from "./countdown.ts";

/** Changes only what differs, so that the focus, a selection and an open list stay as they are. */
function redraw(region: HTMLElement, markup: string): void {
  morphdom(region, markup, {
    onBeforeElUpdated(old, fresh) {
      if (old instanceof HTMLDetailsElement) fresh.toggleAttribute("open", old.open);
      return !(old instanceof HTMLInputElement && old === document.activeElement);
    },
  });
  if (region.querySelector("[data-deliberate]")) holdBack();
  showCountdowns();
}

async function refresh(region: HTMLElement, shown: string): Promise<string> {
  const response = await fetch(region.dataset.live ?? "");
  // Another program may have taken the port.
  if (response.status === 404) throw new Error("This is not the Purser that served the page.");
  const markup = response.status === 200 ? await response.text() : shown;
  if (markup !== shown) redraw(region, markup);
  return markup;
}

async function follow(region: HTMLElement): Promise<void> {
  let shown = "";
  while (region.isConnected) {
    await new Promise((resolve) => setTimeout(resolve, Number(region.dataset.every)));
    if (document.hidden && "whileVisible" in region.dataset) continue;
    try {
      shown = await refresh(region, shown);
      setState({ isOffline: false });
    } catch {
      setState({ isOffline: true });
    }
  }
}

/** Each element with `data-live` is fetched again from that address, every `data-every` milliseconds. */
export function keepLive(): void {
  for (const region of document.querySelectorAll<HTMLElement>("[data-live]")) void follow(region);
  addEventListener("pagehide", () => navigator.sendBeacon("leaving"));
}
