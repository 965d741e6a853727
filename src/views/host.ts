import { App, applyDocumentTheme } from "@modelcontextprotocol/ext-apps";
import { version } from "../../package.json";
import { VIEW_DATA, type ViewData } from "../core/view-data.ts";
import { type Child, element, present } from "./dom.ts";

type ToolResult = Awaited<ReturnType<App["callServerTool"]>>;

export interface View<Result, More> {
  show(result: Result, data: Partial<ViewData<More>>): Child[];
  /** In place of a result that has no fields, such as a refusal. */
  showText?(text: string, isError: boolean): Child[];
  cancelled?: Child[];
}

const app = new App({ name: "Purser", version });
const main = element("main", "", element("p", "quiet", "Working…"));
let toolInput: Record<string, unknown> = {};
let showResult: (result: ToolResult) => void;
let cleanUps: (() => void)[] = [];

/** Runs before the view is next drawn. */
export function onRedraw(cleanUp: () => void): void {
  cleanUps.push(cleanUp);
}

const textOf = ({ content }: ToolResult): string =>
  content
    .flatMap((block) => (block.type === "text" ? block.text : []))
    .join("\n")
    .replace(/^[A-Z_]+: /, "");

export const canReload = (): boolean => !!app.getHostCapabilities()?.serverTools;

/** The one tool that a view may call. The result is drawn here, and does not reach the model. */
export async function reloadPrices(pool: string, change: { interval: string; limit: number }): Promise<void> {
  const input = { address: toolInput.address ?? pool, ...change };
  const result = await app.callServerTool({ name: "get_price_history", arguments: input });
  if (result.isError) throw new Error(textOf(result));
  showResult(result);
}

/** A sandboxed frame cannot navigate, so the host opens the page, if it offers to. */
export function link(label: string, url: string | undefined): Child {
  if (!url?.startsWith("https://") || !app.getHostCapabilities()?.openLinks) return undefined;
  const anchor = element("a", "", label);
  anchor.href = url;
  anchor.addEventListener("click", (event) => {
    event.preventDefault();
    void app.openLink({ url });
  });
  return anchor;
}

export function startView<Result, More = unknown>(view: View<Result, More>): void {
  let current: (() => Child[]) | undefined;
  function draw(next: typeof current): void {
    current = next;
    if (!next) return;
    for (const cleanUp of cleanUps) cleanUp();
    cleanUps = [];
    main.replaceChildren(...present(next()));
  }
  function followTheme(): void {
    const preferred = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    const theme = app.getHostContext()?.theme ?? preferred;
    if (theme === document.documentElement.dataset.theme) return;
    applyDocumentTheme(theme);
    // A chart's colours are in its canvas.
    draw(current);
  }

  showResult = (result) =>
    draw(() => {
      if (result.structuredContent)
        return view.show(result.structuredContent as Result, result._meta?.[VIEW_DATA] ?? {});
      return view.showText?.(textOf(result), !!result.isError) ?? [element("p", "notice", textOf(result))];
    });
  app.addEventListener("toolinput", (params) => {
    toolInput = params.arguments ?? {};
  });
  app.addEventListener("toolresult", showResult);
  app.addEventListener("toolcancelled", () => draw(() => view.cancelled ?? [element("p", "quiet", "Cancelled.")]));
  app.addEventListener("hostcontextchanged", followTheme);
  followTheme();
  document.body.append(main);
  void app.connect().then(followTheme);
}
