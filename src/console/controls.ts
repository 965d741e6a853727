import { Hono } from "hono";
import { noteWatching } from "../spend/approval/await-decision.ts";
import { localUser } from "../spend/approval/decide.ts";
import type { Journal } from "../spend/journal/journal.ts";
import { pauseSigning, readPause, resumeSigning } from "../spend/journal/pause.ts";
import { type Html, live } from "./views/parts.ts";
import { controls } from "./views/status.ts";

/** How long servers take the owner to be looking at the console, after its last sign of life. */
const WATCHING_MS = 8000;

export async function controlsRegion(journal: Journal): Promise<Html> {
  const [waiting, pause] = [await journal.awaiting(), await journal.read(readPause)];
  return live("controls", "controls", controls(waiting.length, !!pause), { whileVisible: true });
}

export function controlRoutes(journal: Journal): Hono {
  let notedAt = Number.NEGATIVE_INFINITY;
  return new Hono()
    .get("/controls", async (c) => {
      // While the console is in view, a call waits for the owner's decision.
      if (performance.now() - notedAt > WATCHING_MS / 2) {
        notedAt = performance.now();
        await noteWatching(journal, WATCHING_MS);
      }
      return c.html(await controlsRegion(journal));
    })
    .post("/signing", async (c) => {
      const { signing } = await c.req.parseBody();
      if (signing !== "pause" && signing !== "resume") return c.text("Choose Pause or Resume.", 400);
      await journal.write(signing === "pause" ? (query) => pauseSigning(query, localUser()) : resumeSigning);
      return c.redirect("wallet", 303);
    });
}
