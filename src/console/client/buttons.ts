/** Long enough that a click meant for another window, or for the earlier content, has passed. */
const HOLD_BACK_MS = 800;

const state = { isOffline: false, isSending: false, isHeldBack: false };
let holding: number | undefined;

/** A button is live only while pressing it can work. */
function apply(): void {
  for (const button of document.querySelectorAll<HTMLButtonElement>("form[method=post] button"))
    button.disabled = state.isOffline || state.isSending || (state.isHeldBack && "deliberate" in button.dataset);
  document.getElementById("offline")?.toggleAttribute("hidden", !state.isOffline);
}

export function setState(change: Partial<typeof state>): void {
  Object.assign(state, change);
  apply();
}

/** Disables Approve for a moment. */
export function holdBack(): void {
  setState({ isHeldBack: true });
  clearTimeout(holding);
  holding = setTimeout(() => setState({ isHeldBack: false }), HOLD_BACK_MS);
}
