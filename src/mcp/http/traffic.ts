import type { ServerResponse } from "node:http";
import { within, withWait } from "../../core/deadline.ts";
import { log } from "../../core/log.ts";

/** One HTTP request. The routes fill in what they learn of it, and never an argument or a token. */
export interface Visit {
  caller?: string;
  method?: string;
  tool?: string;
  writes?: boolean;
  /** It gets an answer and ends, unlike a stream that only listens. */
  awaitsAnswer?: boolean;
}

/** The requests under way: it logs each as it ends, and lets them finish before a shutdown. */
export class Traffic {
  isDraining = false;
  private readonly logReads: boolean;
  private readonly open = new Map<Visit, Promise<void>>();

  constructor(logReads: boolean) {
    this.logReads = logReads;
  }

  begin(response: ServerResponse): Visit {
    const [visit, start]: [Visit, number] = [{}, performance.now()];
    const closed = new Promise((resolve) => response.once("close", resolve)).then(() => {
      this.open.delete(visit);
      const { caller, method, tool, writes } = visit;
      const [status, ms] = [response.statusCode, Math.round(performance.now() - start)];
      if (writes || status >= 400 || (this.logReads && method))
        log.info({ caller, method, tool, status, ms, broken: !response.writableEnded || undefined }, "request");
    });
    this.open.set(visit, closed);
    return visit;
  }

  /** Resolves once every request has its answer, or when the time is up. */
  async drain(ms: number): Promise<void> {
    this.isDraining = true;
    const answers = [...this.open].flatMap(([{ awaitsAnswer }, closed]) => (awaitsAnswer ? [closed] : []));
    await withWait(ms, undefined, (wait) => within(Promise.all(answers), wait)).catch(() =>
      log.warn("ending calls that have not finished"),
    );
  }
}
