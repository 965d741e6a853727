import type { Settings } from "./settings.ts";

/** What one server remembers about outside HTTP services between calls. */
export class Services {
  readonly settings: Settings;

  constructor(settings: Settings) {
    this.settings = settings;
  }
}
