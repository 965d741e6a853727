import { writeFileSync } from "node:fs";
import { join } from "node:path";

const STEPS = ["plan", "simulate", "reserve", "sign", "journal", "send", "confirm"];
const METHODS = [
  "getMultipleAccounts",
  "simulateTransaction",
  "getLatestBlockhash",
  "sendTransaction",
  "getSignatureStatuses",
];
const SWALLOWED = { result: "1".repeat(64) };

/** Answers the next `times` requests of one method with `reply`. */
function spoil(relay, spoilt, times, reply) {
  let left = times;
  relay.fault = (request) => (request.method === spoilt && left-- > 0 ? reply(request) : undefined);
}

/** Each sets a lane up to go wrong in one way. `pick` chooses from a list, by the run's seed. */
export const FAULTS = {
  "lost reply": ({ relay, pick }) => {
    const reply = pick([{ status: 504 }, "reset"]);
    spoil(relay, "sendTransaction", pick([1, 99]), ({ forward }) => forward().then(() => reply));
  },
  "dropped transaction": ({ relay, pick }) => spoil(relay, "sendTransaction", pick([1, 99]), () => SWALLOWED),
  429: ({ relay, pick }) =>
    spoil(relay, pick(METHODS), pick([1, 3]), () => ({ status: 429, headers: { "retry-after": "1" } })),
  "5xx": ({ relay, pick }) =>
    spoil(relay, pick(METHODS), pick([1, 2, 99]), () => ({ status: 502, text: "<h1>Bad gateway</h1>" })),
  hang: ({ relay, pick }) => {
    const hasLanded = pick([true, false]);
    spoil(relay, pick(METHODS), pick([1, 99]), async ({ forward }) =>
      hasLanded ? forward().then(() => "hang") : "hang",
    );
  },
  "lagging node": ({ relay }) =>
    spoil(relay, "getSignatureStatuses", 999, ({ params }) => ({
      result: { context: { slot: 1 }, value: params[0].map(() => null) },
    })),
  cancellation: ({ relay, pick, cancel }) => spoil(relay, pick(METHODS), 1, () => void cancel.abort()),
  ...Object.fromEntries(
    STEPS.flatMap((step) => [`before spend.${step}`, `after spend.${step}`]).map((moment) => [
      `kill -9 ${moment}`,
      ({ home }) => writeFileSync(join(home, "kill-at"), moment),
    ]),
  ),
};
