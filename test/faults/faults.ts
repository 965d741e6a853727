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
const MOMENTS = STEPS.flatMap((step) => [`before spend.${step}`, `after spend.${step}`]);
const HOUR = 3_600_000;
const SWALLOWED = { result: "1".repeat(64) };

/** Answers the next `times` requests of one method with `reply`. */
function spoil(relay, spoilt, times, reply) {
  let left = times;
  relay.fault = (request) => (request.method === spoilt && left-- > 0 ? reply(request) : undefined);
}

const atStep = (home, fault) => writeFileSync(join(home, "fault.json"), JSON.stringify(fault));

/** The clock stays wrong until the payment has ended. The first send may also be dropped, or the call cancelled. */
function jump(lane, jumpMs) {
  const { home, pick, relay, cancel, isOverLimit } = lane;
  // A call that is refused never reaches the later steps.
  atStep(home, { moment: isOverLimit ? MOMENTS[0] : pick(MOMENTS), jumpMs });
  spoil(relay, "sendTransaction", 1, pick([() => undefined, () => SWALLOWED, () => void cancel.abort()]));
}

export const isKill = (fault) => fault.startsWith("kill");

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
  "clock set back": (lane) => jump(lane, -lane.pick([HOUR, 48 * HOUR])),
  "clock set ahead": (lane) => jump(lane, lane.pick([130_000, HOUR, 25 * HOUR, 25 * HOUR])),
  // The calls that pass first are struck further on, and those behind at an earlier step.
  ...Object.fromEntries(
    MOMENTS.map((moment) => [
      `kill -9 ${moment}`,
      ({ home, pick, calls }) => atStep(home, { moment, letPass: pick([...Array(Math.ceil(calls / 2)).keys()]) }),
    ]),
  ),
};
