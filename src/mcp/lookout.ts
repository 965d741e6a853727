import { ENABLED_TOOLS, readEnabledTools, toolsIn } from "../actions/enabled-tools.ts";
import type { Settings } from "../core/settings.ts";
import { Access } from "../spend/journal/access.ts";
import type { Query } from "../spend/journal/database.ts";
import { openDatabase } from "../spend/journal/open-database.ts";
import { listRecords } from "../spend/journal/owner-records.ts";
import { openRequests } from "../spend/journal/requests.ts";
import { hasOrderWork } from "../spend/orders/has-work.ts";

/** Watches the journal for a server that has had no call, so that an idle one need not load the engine. */
export class Lookout {
  private readonly settings: Settings;
  private readonly access: Access;

  constructor(settings: Settings) {
    this.settings = settings;
    this.access = new Access(() => openDatabase(settings));
  }

  /** A journal that cannot be read counts as work: the engine says what is wrong with it. */
  seesWork(): Promise<boolean> {
    return this.access.use("read", (query) => this.findWork(query)).catch(() => true);
  }

  close(): Promise<void> {
    return this.access.close();
  }

  private async findWork(query: Query): Promise<boolean> {
    const { home, notifyUrl } = this.settings;
    if ((await query("SELECT id FROM operations WHERE state = 'active' LIMIT 1")).length > 0) return true;
    if ((await openRequests(query, "approved")).length > 0 || (await hasOrderWork(query, !!notifyUrl))) return true;
    const enabled = (await listRecords(query, ENABLED_TOOLS)).flatMap(({ value }) => toolsIn(value));
    return enabled.some((name) => !readEnabledTools(home).includes(name));
  }
}
