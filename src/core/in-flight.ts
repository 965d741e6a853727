import { type Wait, within } from "./deadline.ts";

/** Lets calls that need the same thing at the same time share one request for it. */
export class InFlight<Key, Value> {
  private readonly running = new Map<Key, { result: Promise<Value>; signal: AbortSignal }>();

  /** `work` runs under the wait of the call that came first. If that call gives up, the next one starts it again. */
  async share(key: Key, wait: Wait, work: () => Promise<Value>): Promise<Value> {
    for (let first = this.running.get(key); first; first = this.running.get(key)) {
      try {
        return await within(first.result, wait);
      } catch (error) {
        if (wait.signal.aborted || !first.signal.aborted) throw error;
      }
    }
    const result = work().finally(() => this.running.delete(key));
    this.running.set(key, { result, signal: wait.signal });
    return result;
  }
}
