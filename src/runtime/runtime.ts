import type { Context } from "../actions/context.ts";
import type { Wait } from "../core/deadline.ts";
import { PurserError } from "../core/errors.ts";
import { Services } from "../core/services.ts";
import type { Configuration, Settings } from "../core/settings.ts";
import type { Caller } from "../spend/caller.ts";
import { loadSigner } from "../spend/keys.ts";
import type { Outcome } from "../spend/outcome.ts";
import type { SpendRequest } from "../spend/request.ts";
import { Connection } from "../tools/solana/rpc/connection.ts";
import { httpEndpoint } from "../tools/solana/rpc/endpoint.ts";

export class Runtime {
  readonly settings: Settings;
  readonly connection: Connection;
  private readonly services: Services;
  private readonly configuration: Configuration;

  constructor(configuration: Configuration) {
    this.configuration = configuration;
    this.settings = configuration.settings;
    this.services = new Services(this.settings);
    this.connection = new Connection(this.settings.rpcUrls.map(httpEndpoint), this.settings.network);
  }

  context(wait: Wait, caller: Caller, attachImage: Context["attachImage"]): Context {
    const findWallet = async (): Promise<string | undefined> => (await loadSigner(this.configuration.key))?.address;
    return {
      ...wait,
      settings: this.settings,
      chain: this.connection.chain(wait),
      services: this.services,
      spending: { limits: unsupported, operations: unsupported },
      findWallet,
      wallet: async () => (await findWallet()) ?? unsupported(),
      progress: caller.progress ?? (() => {}),
      attachImage,
    };
  }

  async spend(_request: SpendRequest, _context: Context, _caller: Caller): Promise<Outcome> {
    return unsupported();
  }

  /** Picks up operations that an earlier process left unsettled. */
  async resume(): Promise<void> {}

  async close(): Promise<void> {}
}

function unsupported(): never {
  throw new PurserError("UNSUPPORTED", "There is no spend path.", "Use a reading tool.");
}
