import { readEnabledTools } from "../actions/enabled-tools.ts";
import type { Listing } from "../actions/schemas.ts";
import { readSwitches, type Switches } from "../actions/tool-switches.ts";
import { ENABLE_TOOLSET, namingToolsets, selectTools } from "../actions/toolsets.ts";
import { wordNearMiss } from "../core/near-miss.ts";
import type { Settings } from "../core/settings.ts";
import { builtInListings } from "./built-in.ts";

type Obstacle = [cause: string, remedy: string];

/** Which tools are on. The settings come first, then the owner's switches, then what `enable_toolset` has added. */
export class ToolList {
  /** Every tool, on or off. */
  readonly all: Listing[];
  /** Those that `enable_toolset` has turned on, where the home folder cannot be written. */
  readonly unsaved = new Set<string>();
  private readonly added: Listing[];
  private readonly settings: Settings;
  private readonly hasWallet: boolean;
  private readonly listeners = new Set<() => void>();
  private switches: Switches = {};
  private chosenBy?: string;
  private on: Listing[] = [];

  constructor(settings: Settings, added: Listing[], hasWallet: boolean) {
    this.settings = settings;
    this.added = added;
    this.hasWallet = hasWallet;
    this.all = [...builtInListings, ...added];
    this.refresh();
  }

  get isReadOnly(): boolean {
    return this.settings.readOnly || !this.hasWallet;
  }

  /** Reads the home folder's files again, and tells the listeners of a change. Broken switches throw. */
  refresh(): void {
    const { toolsets, home } = this.settings;
    // PURSER_TOOLSETS wins over both files.
    this.switches = toolsets ? {} : readSwitches(home);
    const names = toolsets ? [] : [...readEnabledTools(home), ...this.unsaved];
    const chosenBy = JSON.stringify([this.switches, names]);
    if (chosenBy === this.chosenBy) return;
    const enabled = Object.fromEntries(names.map((name) => [name, true]));
    const choice = { toolsets, readOnly: this.isReadOnly };
    this.on = selectTools(builtInListings, this.added, choice, { ...enabled, ...this.switches });
    this.chosenBy = chosenBy;
    for (const listener of this.listeners) listener();
  }

  /** While the switches are broken, the list stays as it was and every call reports them. */
  tryRefresh(): void {
    try {
      this.refresh();
    } catch {}
  }

  /** Returns what ends the subscription. */
  onChange(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  /** The switches are read for every call, so that turning a tool off has no delay. */
  isOn(name: string): boolean {
    this.refresh();
    return this.on.some(({ tool }) => tool.name === name);
  }

  /** The tools that are on, as a host is shown them. */
  listings(mayOnlyRead = false): Listing[] {
    this.tryRefresh();
    const isUsable = ({ writes }: Listing): boolean => !(writes && (mayOnlyRead || this.isReadOnly));
    const off = this.all.filter(
      (listing) => !this.on.includes(listing) && isUsable(listing) && this.switches[listing.tool.name] !== false,
    );
    return namingToolsets(this.on.filter(isUsable), off);
  }

  /** What keeps `enable_toolset` from turning on a tool that is off. */
  obstacleTo({ tool, toolset, writes }: Listing): Obstacle | undefined {
    const { nearMiss, readOnly, toolsets } = this.settings;
    if (writes && nearMiss) return wordNearMiss(nearMiss);
    if (writes && readOnly) return ["the server is read-only", "The owner can unset PURSER_READ_ONLY."];
    if (writes && !this.hasWallet)
      return [
        "there is no key",
        "The owner can run purser wallet new, or set SOLANA_KEYPAIR_PATH or SOLANA_PRIVATE_KEY.",
      ];
    if (toolsets) return ["it was not chosen", `The owner can add ${toolset} to PURSER_TOOLSETS.`];
    if (this.switches[tool.name] === false)
      return ["the owner switched it off", "Only they can switch it on, in purser console."];
    return undefined;
  }

  whyOff(listing: Listing): Obstacle {
    const remedy = this.isOn(ENABLE_TOOLSET)
      ? `Call ${ENABLE_TOOLSET} with toolset ${listing.toolset}.`
      : "The owner can switch it on in purser console.";
    return this.obstacleTo(listing) ?? ["it was not chosen", remedy];
  }
}
