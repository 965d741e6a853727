// A host's page: the makers' bridge to one sandboxed frame. `callTool` is the test's MCP client.
import { AppBridge, PostMessageTransport } from "@modelcontextprotocol/ext-apps/app-bridge";

window.opened = [];
window.showView = async ({ html, input, capabilities }) => {
  const frame = Object.assign(document.createElement("iframe"), { title: "View", sandbox: "allow-scripts" });
  document.querySelector("main").append(frame);
  const bridge = new AppBridge(null, { name: "test", version: "0" }, capabilities, { hostContext: { theme: "light" } });
  bridge.oncalltool = (params) => window.callTool(params);
  bridge.onopenlink = async ({ url }) => window.opened.push(url) && {};
  bridge.onsizechange = ({ height }) => frame.style.setProperty("height", `${height}px`);
  const initialized = new Promise((resolve) => {
    bridge.oninitialized = resolve;
  });
  await bridge.connect(new PostMessageTransport(frame.contentWindow, frame.contentWindow));
  frame.srcdoc = html;
  await initialized;
  await bridge.sendToolInput({ arguments: input });
  window.bridge = bridge;
};
