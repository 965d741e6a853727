export const LEVELS = ["danger", "warning", "info"] as const;

/** One fact about a token's risk. A stranger's words in `message` are already cleaned and marked. */
export interface Finding {
  level: (typeof LEVELS)[number];
  message: string;
  source: string;
}

export function worstFirst(findings: readonly Finding[]): Finding[] {
  return findings.toSorted((a, b) => LEVELS.indexOf(a.level) - LEVELS.indexOf(b.level));
}

/** `percent` is the share of the supply in the ten largest accounts. */
export function concentration(percent: number, source: string): Finding {
  const message = `The 10 largest accounts hold ${percent}% of the supply. Pools and exchanges may be among them.`;
  return { level: percent > 50 ? "warning" : "info", message, source };
}
