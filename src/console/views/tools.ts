import { html } from "hono/html";
import type { Listing } from "../../actions/schemas.ts";
import type { Html } from "./parts.ts";

interface ToolsView {
  all: Listing[];
  on: Listing[];
  /** PURSER_TOOLSETS is set. */
  isLocked: boolean;
  canSign: boolean;
}

function toolSwitch({ tool: { name, description }, writes }: Listing, isOn: boolean): Html {
  return html`<div class="tool">
    <input type="checkbox" role="switch" name="on" value="${name}" id="tool-${name}" aria-describedby="about-${name}" ${isOn && "checked"}>
    <div><label for="tool-${name}"><code class="address">${name}</code></label> ${writes && html`<span class="badge warn">writes</span>`}</div>
    <p class="quiet" id="about-${name}">${description}</p>
  </div>`;
}

export function toolsPage({ all, on, isLocked, canSign }: ToolsView, notice: Html): Html {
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
    ${!canSign && html`<p class="note">These settings are read-only or have no key, so tools that write stay off.</p>`}
    <form method="post" action="tools" autocomplete="off">
      <fieldset class="stack" ${isLocked && "disabled"}>
        ${toolsets}<p class="save"><button class="primary">Save tools</button></p>
      </fieldset>
    </form>`;
}
