import { html } from "hono/html";
import type { Listing } from "../../actions/schemas.ts";
import type { Html } from "./parts.ts";

interface ToolsView {
  all: Listing[];
  on: Listing[];
  /** PURSER_TOOLSETS is set. */
  isLocked: boolean;
  canSign: boolean;
  basis: string;
}

/** Whatever signs can take money out of the wallet, if only its fee. */
export const canPay = ({ tool }: Listing): boolean => tool.annotations.destructiveHint;

/** A tool's description is written for the model, so the owner gets its title. */
function toolSwitch(listing: Listing, isOn: boolean): Html {
  const { name, title } = listing.tool;
  return html`<div class="tool">
    <input type="checkbox" role="switch" name="on" value="${name}" id="tool-${name}" aria-labelledby="name-${name}" aria-describedby="about-${name}" ${isOn && "checked"}>
    <label for="tool-${name}"><span id="about-${name}">${title}</span> <code class="quiet" id="name-${name}">${name}</code></label>
    ${canPay(listing) && html`<span class="badge warn">can pay</span>`}
  </div>`;
}

function stillPaying({ on, canSign }: ToolsView): Html {
  if (!canSign) return html`<p class="note">These settings are read-only or have no key, so no tool can pay.</p>`;
  const names = on.filter(canPay).map(({ tool }, index) => html`${index > 0 && ", "}<code>${tool.name}</code>`);
  if (names.length === 0) return html`<p class="note" id="paying">No tool that is on can pay.</p>`;
  return html`<p class="note" id="paying">
    <b>These tools can still pay:</b> ${names}. Turning one off does not stop the others. To bound them all, set
    <a href="limits">limits</a>; to stop them all, pause signing.
  </p>`;
}

export function toolsPage(view: ToolsView, notice: Html): Html {
  const { all, on, isLocked, basis } = view;
  const toolsets = [...new Set(all.map(({ toolset }) => toolset))].map(
    (name) => html`<section class="card">
      <h2 class="toolset"><label><input type="checkbox" data-all hidden aria-label="All of ${name}">${name}</label></h2>
      ${all.filter(({ toolset }) => toolset === name).map((listing) => toolSwitch(listing, on.includes(listing)))}
    </section>`,
  );
  const precedence = isLocked
    ? "PURSER_TOOLSETS is set, and it wins. Unset it to use these switches."
    : "A server whose own settings have PURSER_TOOLSETS ignores these switches.";
  return html`<div class="row"><h1>Tools</h1><span class="quiet">${on.length} of ${all.length} on</span></div>
    ${notice}
    <p class="${isLocked ? "note" : "quiet"}">${precedence}</p>
    ${stillPaying(view)}
    <form method="post" action="tools" autocomplete="off">
      <input type="hidden" name="basis" value="${basis}">
      <fieldset class="stack" ${isLocked && "disabled"}>
        <div class="toolsets">${toolsets}</div><p class="save"><button class="primary">Save tools</button></p>
      </fieldset>
    </form>`;
}
