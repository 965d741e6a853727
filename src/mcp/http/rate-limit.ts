import { RateLimiterMemory, type RateLimiterRes } from "rate-limiter-flexible";
import { refusalForNow } from "./refusal.ts";

/** Counts a caller's requests in this process, and gives the refusal once there are too many. */
export function rateLimit(perMinute: number): (caller: string, count: number) => Promise<Response | undefined> {
  const limiter = new RateLimiterMemory({ points: perMinute, duration: 60 });
  return (caller, count) =>
    limiter.consume(caller, count).then(
      () => undefined,
      ({ msBeforeNext }: RateLimiterRes) =>
        refusalForNow(429, `A caller may make ${perMinute} requests a minute.`, msBeforeNext),
    );
}
