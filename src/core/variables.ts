import { homedir } from "node:os";
import { resolve } from "node:path";
import { PurserError } from "./errors.ts";
import { keepSecret, keepUrlSecrets } from "./secrets.ts";

export type Environment = Record<string, string | undefined>;

export function badSetting(name: string, problem: string, remedy: string): never {
  throw new PurserError("INVALID_SETTING", `${name} ${problem}.`, remedy);
}

/** Hosts pass an unfilled template through as it is, and expand no `~`. */
const isSet = (value: string | undefined): value is string => !!value?.trim() && !/^\$\{.*\}$/.test(value.trim());
export const toPath = (value: string): string => resolve(value.replace(/^~(?=$|[\\/])/, homedir()));

function toUrl(name: string, text: string, protocols: string[]): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !protocols.includes(url.protocol))
    badSetting(name, "is not a usable URL", `Start it with ${protocols[0]}//.`);
  keepUrlSecrets(url);
  return url;
}

/** Typed access to variables. No message repeats a value, which may be a key pasted in the wrong place. */
export class Variables {
  /** Every name that was asked for, which makes the one list of settings. */
  readonly names = new Set<string>();
  private readonly sources: Environment[];

  constructor(...sources: Environment[]) {
    this.sources = sources;
  }

  text(name: string): string | undefined {
    this.names.add(name);
    return this.sources
      .map((source) => source[name])
      .find(isSet)
      ?.trim();
  }

  secret(name: string): string | undefined {
    const value = this.text(name);
    keepSecret(value);
    return value;
  }

  path(name: string): string | undefined {
    const value = this.text(name);
    return value && toPath(value);
  }

  list(name: string): string[] | undefined {
    return this.text(name)
      ?.split(",")
      .map((item) => item.trim())
      .filter(Boolean);
  }

  choice<T extends string>(name: string, choices: readonly T[]): T | undefined {
    const value = this.text(name)?.toLowerCase();
    if (value === undefined) return undefined;
    return (
      choices.find((choice) => choice === value) ??
      badSetting(name, "has an unknown value", `Use one of: ${choices.join(", ")}.`)
    );
  }

  flag(name: string): boolean | undefined {
    const value = this.choice(name, ["true", "false", "1", "0", "yes", "no"]);
    return value && ["true", "1", "yes"].includes(value);
  }

  number(name: string, least: number, most: number): number | undefined {
    const text = this.text(name);
    if (text === undefined) return undefined;
    const value = Number(text);
    return value >= least && value <= most
      ? value
      : badSetting(name, "is not a usable number", `Use ${least} to ${most}.`);
  }

  urls(name: string): URL[] {
    return (this.list(name) ?? []).map((text) => toUrl(name, text, ["https:", "http:"]));
  }

  /** One URL, in which a comma is only a comma. */
  url(name: string, protocols: string[]): URL | undefined {
    const text = this.text(name);
    return text === undefined ? undefined : toUrl(name, text, protocols);
  }

  baseUrl(name: string): string | undefined {
    return this.urls(name)[0]?.href.replace(/\/+$/, "");
  }
}
