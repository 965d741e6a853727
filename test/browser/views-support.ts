import axe from "axe-core";
import { build } from "esbuild";
import { expect } from "vitest";
import { serveLoopback } from "../support/loopback.ts";
import { openTab } from "./support.ts";

export const SHOWS_VIEWS = {
  capabilities: { extensions: { "io.modelcontextprotocol/ui": { mimeTypes: ["text/html;profile=mcp-app"] } } },
};

const { outputFiles } = await build({ entryPoints: ["test/browser/views-host.js"], bundle: true, write: false });
const PAGE = `<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,"><script src="/host.js"></script>
  <style>body { margin: 0 } iframe { display: block; width: 100%; border: 0 }</style><main></main>`;
const site = await serveLoopback(({ url }, response) =>
  url === "/host.js"
    ? response.setHeader("content-type", "text/javascript").end(outputFiles[0].text)
    : response.setHeader("content-type", "text/html").end(PAGE),
);

/** A tool's view, found and read as a host does it, before it has a result. `calls` lists what the view called. */
export async function openView({ client }, tool, input, capabilities = { serverTools: {}, openLinks: {} }) {
  const { tools } = await client.listTools();
  const uri = tools.find(({ name }) => name === tool)._meta.ui.resourceUri;
  const [{ text: html }] = (await client.readResource({ uri })).contents;
  const page = await openTab(site, { viewport: { width: 720, height: 900 } });
  const calls = [];
  await page.exposeFunction("callTool", ({ name, arguments: given }) => {
    calls.push({ name, ...given });
    return client.callTool({ name, arguments: given });
  });
  await page.evaluate((view) => window.showView(view), { html, input, capabilities });
  const frame = page.mainFrame().childFrames()[0];
  const text = () => frame.locator("main").innerText();
  const shows = (part) => expect.poll(text, { timeout: 60_000 }).toMatch(part);
  async function give(result) {
    await page.evaluate((given) => window.bridge.sendToolResult(given), result);
    await expect.poll(text, { timeout: 60_000 }).not.toBe("Working…");
  }
  return { page, frame, calls, text, shows, give };
}

/** Calls a tool and shows its result in its view. */
export async function showCall(purser, tool, input, capabilities) {
  const view = await openView(purser, tool, input, capabilities);
  const result = await purser.raw(tool, input);
  await view.give(result);
  return { ...view, result: result.structuredContent };
}

/** Lays the view out, and waits until the host has given the frame the height that it asked for. */
export async function resize({ page, frame }, width, theme) {
  await page.setViewportSize({ width, height: 900 });
  await page.evaluate((chosen) => window.bridge.setHostContext({ theme: chosen }), theme);
  await frame.waitForFunction(
    (wanted) =>
      document.documentElement.dataset.theme === wanted.theme &&
      innerWidth === wanted.width &&
      document.documentElement.scrollWidth <= innerWidth &&
      Math.abs(innerHeight - document.body.offsetHeight) <= 1,
    { width, theme },
  );
  await frame.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
}

/**
 * What every view must pass: axe's rules in light and dark, no sideways scrolling at 340 px, and no request.
 * With SCREENSHOTS set to a folder, it saves the view there wide and narrow, light and dark.
 */
export async function auditView(view, name) {
  const { page, frame } = view;
  await frame.evaluate(axe.source);
  const layouts = [
    [340, "dark"],
    ...(process.env.SCREENSHOTS
      ? [
          [340, "light"],
          [720, "dark"],
        ]
      : []),
    [720, "light"],
  ];
  for (const [width, theme] of layouts) {
    await resize(view, width, theme);
    const path = `${process.env.SCREENSHOTS}/view-${name}-${width}-${theme}.png`;
    if (process.env.SCREENSHOTS) await page.locator("iframe").screenshot({ path });
    const { violations } = await frame.evaluate(() => window.axe.run({ resultTypes: ["violations"] }));
    expect
      .soft(
        violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`),
        name,
      )
      .toEqual([]);
  }
  expect(page.asked).toEqual([`${site}/`, `${site}/host.js`]);
}
