import type { Context } from "../actions/context.ts";
import { ChainClock } from "../chain/chain-clock.ts";
import type { Protocol } from "../chain/protocol.ts";
import type { Chain, Cluster, Connection } from "../chain/rpc/connection.ts";
import { cancelled, type Wait, within, withWait } from "../core/deadline.ts";
import { PurserError } from "../core/errors.ts";
import { Services } from "../core/services.ts";
import type { Configuration, Settings } from "../core/settings.ts";
import type { Caller } from "../spend/caller.ts";
import { Delivery } from "../spend/delivery.ts";
import { refusalOf } from "../spend/early-refusal.ts";
import { Journal } from "../spend/journal/journal.ts";
import { openDatabase } from "../spend/journal/open-database.ts";
import { listRecords } from "../spend/journal/owner-records.ts";
import type { Operation } from "../spend/journal/records.ts";
import type { Dispatch } from "../spend/landing/dispatch.ts";
import { Tracker } from "../spend/landing/tracker.ts";
import { reportLimits } from "../spend/limits-report.ts";
import type { Outcome, SpendingView } from "../spend/outcome.ts";
import { OutsideHistory } from "../spend/outside-history.ts";
import { loadPolicy, syncPolicy } from "../spend/policy/store.ts";
import type { SpendRequest } from "../spend/request.ts";
import type { Signer } from "../spend/signer.ts";
import type { SpendServices } from "../spend/spend-call.ts";
import { spend } from "../spend/spender.ts";
import { reportOperations } from "../spend/view.ts";
import { listProtocols } from "../tools/protocols.ts";
import { CallContacts } from "./call-contacts.ts";
import { Connections } from "./connections.ts";
import { LazySandbox } from "./lazy-sandbox.ts";
import { OwnerDesk } from "./owner-desk.ts";
import { Wallet } from "./wallet.ts";

/** How long closing waits for sends that are under way. The journal lets any later process finish them. */
const CLOSING_MS = 2000;
/** How long a refusal waits to be logged. */
const LOGGING_MS = 2000;

/** Everything that outlives a call, shared by all connections of one process. Each part opens on first use. */
export class Runtime {
  readonly settings: Settings;
  readonly connection: Connection;
  readonly journal: Journal;
  readonly clock: ChainClock;
  readonly delivery: Delivery;
  readonly services: Services;
  private readonly sandbox: LazySandbox | undefined;
  private readonly connections: Connections;
  private readonly wallet: Wallet;
  private readonly tracker: Tracker;
  private readonly outsideHistory = new OutsideHistory();
  private readonly dispatches = new Set<Dispatch>();
  private readonly owner: OwnerDesk;

  constructor(configuration: Configuration, options: { signer?: Signer; protocols?: Protocol[] } = {}) {
    const { settings, key } = configuration;
    this.settings = settings;
    this.services = new Services(settings);
    this.sandbox =
      settings.network === "sandbox"
        ? new LazySandbox(settings, (wait) => this.connections.chainOn("mainnet", wait))
        : undefined;
    this.connections = new Connections(settings, listProtocols(options.protocols), this.sandbox);
    this.connection = this.connections.own;
    this.wallet = new Wallet(key, options.signer, this.sandbox);
    this.journal = new Journal(() => openDatabase(settings));
    this.owner = new OwnerDesk(configuration, this);
    this.delivery = new Delivery(this.journal);
    this.clock = new ChainClock(this.connection);
    this.tracker = new Tracker(this.journal, this.connection, this.clock, () => this.wallet.knownAddress);
  }

  context(wait: Wait, caller: Caller, attachImage: Context["attachImage"]): Context {
    const chain = this.connection.chain(wait);
    const findWallet = async (): Promise<string | undefined> => (await this.wallet.findSigner())?.address;
    return {
      signal: wait.signal,
      deadline: wait.deadline,
      settings: this.settings,
      chain,
      chainOn: (network, brief = wait) => this.connections.chainOn(network, brief),
      services: this.services,
      spending: this.spendingView(chain, wait, caller),
      contacts: new CallContacts({ journal: this.journal.during(wait), settings: this.settings, chain, findWallet }),
      orders: () => this.orderDesk(chain, wait, caller),
      findWallet,
      wallet: async () => (await this.wallet.signer()).address,
      progress: caller.progress ?? (() => {}),
      attachImage,
    };
  }

  async spend(request: SpendRequest, { chain, signal, deadline }: Context, caller: Caller): Promise<Outcome> {
    if (this.settings.readOnly)
      throw new PurserError("FORBIDDEN", "This server is read-only.", "Unset PURSER_READ_ONLY.");
    const { connection, tracker, settings, delivery } = this;
    const services: SpendServices = {
      delivery,
      journal: this.journal.during({ signal, deadline }),
      connection,
      tracker,
      settings,
      signer: await this.wallet.signer(),
      owner: this.owner,
      outsideHistory: this.outsideHistory,
      adopt: (dispatch) => {
        this.dispatches.add(dispatch);
        void dispatch.finished.then(() => this.dispatches.delete(dispatch));
      },
    };
    await this.clock.sync({ signal, deadline });
    return spend(
      services,
      request,
      { chain, services: this.services, signal, deadline, caller },
      await chain.cluster(),
    );
  }

  /** Logs a signing call that never reached `spend`. With no wallet, there is no log to put it in. */
  recordRefusal(call: Pick<Operation, "tool" | "summary" | "caller">, error: PurserError): Promise<void> {
    return withWait(LOGGING_MS, undefined, async (wait) => {
      const wallet = (await this.wallet.signer()).address;
      const unreached: Pick<Cluster, "genesisHash" | "network"> = { genesisHash: "", network: "unknown" };
      const { genesisHash: cluster, network } = await this.connection
        .chain(wait)
        .cluster()
        .catch(() => unreached);
      await this.journal.during(wait).recordRefusal(refusalOf({ ...call, wallet, cluster, network }, error));
    });
  }

  /** Follows what is unsettled until the chain settles it. */
  follow(): void {
    this.tracker.wake();
  }

  /** Picks up operations that an earlier process left unsettled, and tells other replicas of this one's policy.json. */
  async resume(): Promise<void> {
    if (this.settings.readOnly) return;
    this.tracker.wake();
    if (!this.settings.databaseUrl) return;
    // A bad key, a broken file or an outage is reported by the next call that needs the policy.
    await this.wallet
      .findSigner()
      .then((signer) => signer && syncPolicy(this))
      .catch(() => {});
  }

  async close(): Promise<void> {
    this.clock.stop();
    for (const dispatch of this.dispatches) dispatch.stop(cancelled());
    const finished = Promise.all([...this.dispatches].map(({ finished }) => finished));
    await withWait(CLOSING_MS, undefined, (wait) => within(finished, wait)).catch(() => {});
    const stopped = Promise.all([this.tracker.stop(), this.delivery.flush()]);
    await withWait(CLOSING_MS, undefined, (wait) => within(stopped, wait)).catch(() => {});
    await this.owner.close();
    await Promise.all([this.journal.close(), this.sandbox?.close()]);
    this.connections.close();
  }

  private async orderDesk(chain: Chain, wait: Wait, caller: Caller): ReturnType<Context["orders"]> {
    const [{ OrderDesk }, { address: wallet }, { genesisHash: cluster, network }] = await Promise.all([
      import("../spend/orders/desk.ts"),
      this.wallet.signer(),
      chain.cluster(),
      this.clock.sync(wait),
    ]);
    return new OrderDesk(this.journal.during(wait), { cluster, wallet, network, caller: caller.id });
  }

  private spendingView(chain: Chain, wait: Wait, caller: Caller): SpendingView {
    const { tracker, settings } = this;
    const journal = this.journal.during(wait);
    const scope = async (): Promise<{ cluster: string; wallet: string }> => {
      await this.clock.sync(wait);
      return { cluster: (await chain.cluster()).genesisHash, wallet: (await this.wallet.signer()).address };
    };
    const search: SpendingView["search"] = async (query) =>
      reportOperations({ journal, tracker }, await scope(), query, wait);
    return {
      limits: async () => {
        const payer = { ...(await scope()), network: (await chain.cluster()).network, caller: caller.id };
        const policy = await loadPolicy({ journal, settings }, payer.network);
        return reportLimits({ journal, settings }, { ...wait, services: this.services }, payer, policy);
      },
      records: (collection) => journal.read((query) => listRecords(query, collection)),
      operations: async (query) => (await search(query)).operations,
      search,
    };
  }
}
