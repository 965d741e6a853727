import { resolve } from "node:path";
import * as recovery from "../spend/journal/backup.ts";
import { unavailable } from "../spend/journal/errors.ts";
import type { JournalPlace } from "../spend/journal/open-database.ts";
import type { CommandModule } from "./command.ts";

const SIGNATURES_SHOWN = 20;

function holding({ operations, newestAt }: recovery.Contents): string {
  if (newestAt === undefined) return "no operations";
  return `${operations} operation${operations === 1 ? "" : "s"}, the newest from ${new Date(newestAt).toISOString()}`;
}

function losses({ newestAt, keptAt, forgotten = [] }: recovery.Recovery): string[] {
  const lines = [
    `Whatever was paid ${newestAt === undefined ? "before now" : "after that"} is forgotten: it does not count against the daily limits, and a repeat of its call or key pays again. get_activity shows what the wallet has paid.`,
    "So are later decisions, such as a no. Unused approvals have lapsed.",
  ];
  if (forgotten.length > 0) {
    lines.push(`Transactions that the former journal had and this one lacks: ${forgotten.length}.`);
    lines.push(...forgotten.slice(-SIGNATURES_SHOWN).map((signature) => `  ${signature}`));
  }
  return keptAt ? [...lines, `The former journal is kept as ${keptAt}.`] : lines;
}

const command = (work: (place: JournalPlace, file: string) => Promise<string[]>): CommandModule => ({
  async run({ configuration }, file: string) {
    const lines = await work(configuration().settings, file).catch((error: unknown) => {
      throw unavailable(error);
    });
    console.log(lines.join("\n"));
  },
});

export const backup: CommandModule = command(async (place, file) => [
  `${resolve(file)} holds ${holding(await recovery.backUp(place, resolve(file)))}.`,
]);

export const restore: CommandModule = command(async (place, file) => {
  const restored = await recovery.restore(place, resolve(file));
  return [`Restored. The journal holds ${holding(restored)}.`, ...losses(restored)];
});

export const init: CommandModule = command(async (place) => {
  const found = await recovery.initialise(place);
  if (!found.wasLost) return [`The journal is in order, and holds ${holding(found)}.`];
  return [`Signing goes on. The journal holds ${holding(found)}.`, ...losses(found)];
});
