import { distance } from "fastest-levenshtein";
import type { Environment } from "./variables.ts";

/** A variable that was probably meant to be one of our settings. */
export interface NearMiss {
  given: string;
  meant: string;
}

const PREFIX = "PURSER";
const lettersOf = (name: string): string => name.toUpperCase().replace(/[^A-Z\d]/g, "");

/** One slip in a short name and two in a long one. The shared prefix does not count towards its length. */
function isNear(given: string, known: string): boolean {
  const [typed, right] = [lettersOf(given), lettersOf(known)];
  const isReordered = [...typed].sort().join() === [...right].sort().join();
  return distance(typed, right) <= (isReordered || right.replace(PREFIX, "").length >= 8 ? 2 : 1);
}

/** Any name in our own `.env` can be a slip. The environment is shared, so there it must start like ours. */
export function findNearMiss(known: ReadonlySet<string>, env: Environment, dotenv: Environment): NearMiss | undefined {
  const startsLikeOurs = (name: string): boolean => distance(lettersOf(name).slice(0, PREFIX.length), PREFIX) <= 2;
  // OpenTelemetry's names are its own, and Purser reads only some of them.
  const ours = [...known].filter((name) => !name.startsWith("OTEL_"));
  const unknown = [...Object.keys(dotenv), ...Object.keys(env).filter(startsLikeOurs)].filter(
    (name) => !known.has(name),
  );
  const textOf = (name: string): string => (env[name] || dotenv[name] || "").trim();
  for (const given of unknown.filter(textOf)) {
    const [meant] = ours.filter((name) => isNear(given, name)).sort((a, b) => distance(given, a) - distance(given, b));
    // With the same value under the right name nothing is lost, as on Windows, which ignores the case of a name.
    if (meant && textOf(meant) !== textOf(given)) return { given, meant };
  }
  return undefined;
}

export function wordNearMiss({ given, meant }: NearMiss): [cause: string, remedy: string] {
  return [
    `${given} is not a setting, and nothing is signed in case ${meant} was meant`,
    `The owner can rename it to ${meant}, or remove it, and start the server again.`,
  ];
}
