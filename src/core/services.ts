import { LRUCache } from "lru-cache";
import { ageOf, type Instant, instant } from "./clock.ts";
import { timeLeft, type Wait, within, withSignal } from "./deadline.ts";
import { PurserError } from "./errors.ts";
import { Pace } from "./pace.ts";
import { type Answer, askService, type Service, type ServiceRequest, urlOf } from "./service-request.ts";
import type { Settings } from "./settings.ts";

/** What a service's functions need of a call. An action's context is one. */
export interface ServiceCall extends Wait {
  services: Services;
}

export interface Freshness {
  source: string;
  /** Since we fetched it. The service's own cache comes on top. */
  ageSeconds: number;
  /** Why old data is given in place of new. */
  stale?: string;
}

export interface Fetched<T> extends Freshness {
  value: T;
}

interface Stored extends Answer<unknown> {
  fetchedAt: Instant;
}

interface Flight {
  result: Promise<Stored>;
  waiters: number;
  controller: AbortController;
}

const CACHE_BYTES = 16 * 1024 * 1024;
const OLDEST_USEFUL_MS = 30 * 60_000;

/** Any failure that is the service's, so that one source of several can be listed as missing. */
export function serviceFailure(error: unknown): PurserError {
  if (error instanceof PurserError && error.code !== "CANCELLED") return error;
  throw error;
}

/** The one way to outside HTTP services: what a server remembers about them between calls. */
export class Services {
  readonly settings: Settings;
  private readonly paces = new Map<string, Pace>();
  private readonly flights = new Map<string, Flight>();
  private readonly cache = new LRUCache<string, Stored>({
    max: 500,
    maxSize: CACHE_BYTES,
    sizeCalculation: ({ bytes }) => bytes,
  });

  constructor(settings: Settings) {
    this.settings = settings;
  }

  /** A cached value is shared by its callers, who must not change it. */
  async get<T>(service: Service, request: ServiceRequest<T>, wait: Wait): Promise<Fetched<T>> {
    const source = service.name;
    if (request.freshMs === 0) return { value: (await this.ask(service, request, wait)).value, source, ageSeconds: 0 };
    const key = `${source} ${urlOf(service, request)}`;
    const cached = this.cache.get(key);
    const present = ({ value, fetchedAt }: Stored): Fetched<T> => ({
      value: value as T,
      source,
      ageSeconds: Math.floor(ageOf(fetchedAt) / 1000),
    });
    if (cached && ageOf(cached.fetchedAt) < request.freshMs) return present(cached);
    try {
      return present(await this.share(key, wait, (shared) => this.ask(service, request, shared)));
    } catch (error) {
      const { code, message } = serviceFailure(error);
      const isPassing = code === "RATE_LIMITED" || code === "UPSTREAM_UNAVAILABLE";
      if (!cached || !isPassing || ageOf(cached.fetchedAt) > OLDEST_USEFUL_MS) throw error;
      const old = present(cached);
      return { ...old, stale: `${message} This is its answer of ${old.ageSeconds} s ago.` };
    }
  }

  private ask<T>(service: Service, request: ServiceRequest<T>, wait: Wait): Promise<Answer<T>> {
    const pace = this.paces.get(service.name) ?? new Pace(service.perMinute);
    this.paces.set(service.name, pace);
    // Ending just before the call does lets the error name the service.
    const deadline = wait.deadline - Math.min(500, timeLeft(wait) / 5);
    return askService(service, request, pace, { signal: wait.signal, deadline });
  }

  /** Equal concurrent calls share one request, which ends only when the last of them gives up. */
  private async share(key: string, wait: Wait, ask: (wait: Wait) => Promise<Answer<unknown>>): Promise<Stored> {
    let flight = this.flights.get(key);
    if (!flight) {
      const controller = new AbortController();
      const result = ask(withSignal(wait, controller.signal)).then((answer) => {
        const stored = { ...answer, fetchedAt: instant() };
        this.cache.set(key, stored);
        return stored;
      });
      flight = { result, controller, waiters: 0 };
      this.flights.set(key, flight);
    }
    flight.waiters++;
    try {
      return await within(flight.result, wait);
    } finally {
      if (--flight.waiters === 0) {
        this.flights.delete(key);
        flight.controller.abort();
      }
    }
  }
}
