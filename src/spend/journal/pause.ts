import { now } from "../../core/clock.ts";
import { PurserError } from "../../core/errors.ts";
import type { Query } from "./database.ts";
import { getRecord, putRecord, SWITCHES } from "./owner-records.ts";

export interface Pause {
  since: number;
  by: string;
}

export class Paused extends PurserError {
  constructor({ since }: Pause) {
    const problem = `The owner paused all signing at ${new Date(since).toISOString()}.`;
    super("POLICY_REFUSED", problem, "Only the owner can lift that, with purser resume or in the console.");
  }
}

export const readPause = (query: Query): Promise<Pause | undefined> => getRecord(query, SWITCHES, "pause");

export const putPause = (query: Query, value: Pause | null): Promise<void> =>
  putRecord(query, { collection: SWITCHES, key: "pause", value });

export async function pauseSigning(query: Query, by: string): Promise<void> {
  await putPause(query, (await readPause(query)) ?? { since: now(), by });
}

export const resumeSigning = (query: Query): Promise<void> => putPause(query, null);

export async function assertNotPaused(query: Query): Promise<void> {
  const pause = await readPause(query);
  if (pause) throw new Paused(pause);
}
