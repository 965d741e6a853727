import type { Clause } from "../decoded-instruction.ts";

const MOST_CLAUSES = 5;

/** A success, a failure, or a simulation. */
export type Tense = "did" | "tried" | "would";

const IRREGULAR: Record<string, string> = {
  freeze: "froze",
  give: "gave",
  "give up": "gave up",
  pay: "paid",
  put: "put",
  send: "sent",
  split: "split",
  swap: "swapped",
  withdraw: "withdrew",
  wrap: "wrapped",
  write: "wrote",
};

const inPast = ({ verb, past }: Clause): string => past ?? IRREGULAR[verb] ?? `${verb.replace(/e$/, "")}ed`;

export const joinWithAnd = (items: readonly string[]): string =>
  [items.slice(0, -1).join(", "), items.at(-1)].filter(Boolean).join(" and ");

/** Steps that differ only in their account are counted, and those that do not differ at all are told once. */
function withoutRepeats(steps: readonly Clause[]): Clause[] {
  const groups = new Map<string, Clause[]>();
  for (const step of steps) {
    const key = `${step.actor} ${step.verb} ${step.plural ?? step.object}`;
    groups.set(key, [...(groups.get(key) ?? []), step]);
  }
  return [...groups.values()].flatMap(([step, ...others]) => {
    if (!step?.plural || others.length === 0) return step ?? [];
    return { ...step, object: `${others.length + 1} ${step.plural}` };
  });
}

function clausesOf(actor: string, steps: readonly Clause[], tense: Tense, viewer: string | undefined): string {
  const clauses = steps.map((step) => `${tense === "did" ? inPast(step) : step.verb} ${step.object}`);
  const predicate = `${{ did: "", tried: "tried to ", would: "would " }[tense]}${joinWithAnd(clauses)}`;
  return actor === viewer ? predicate : `${actor} ${predicate}`;
}

/** Puts steps in one sentence. Those that hand over control are never cut. */
export function wordSteps(all: readonly Clause[], tense: Tense, viewer?: string): string {
  const telling = all.filter(({ kind }) => kind !== "setup");
  const steps = withoutRepeats(telling.length > 0 ? telling : all);
  const told = steps.filter(({ kind }, index) => index < MOST_CLAUSES || kind === "handover");
  const actors = [...new Set(told.map(({ actor }) => actor))];
  const parts = actors.map((actor) =>
    clausesOf(
      actor,
      told.filter((step) => step.actor === actor),
      tense,
      viewer,
    ),
  );
  const sentence = `${parts.join("; ")}${told.length < steps.length ? `, among ${steps.length} steps` : ""}.`;
  // An address must keep its letter case.
  return actors[0] === viewer ? sentence.charAt(0).toUpperCase() + sentence.slice(1) : sentence;
}
