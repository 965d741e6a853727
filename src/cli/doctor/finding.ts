import { messageOf, PurserError } from "../../core/errors.ts";
import { redact } from "../../core/secrets.ts";
import { cleanText } from "../../core/untrusted.ts";

/** `fail`: something that was set up does not work. `warn`: Purser works, with less than it could. */
export type Finding = { level: "ok"; text: string } | { level: "warn" | "fail"; text: string; fix: string };

export type Add = (...findings: Finding[]) => void;

export const ok = (text: string): Finding => ({ level: "ok", text });
export const warn = (text: string, fix: string): Finding => ({ level: "warn", text, fix });
export const fail = (text: string, fix: string): Finding => ({ level: "fail", text, fix });

export function findingOf(error: unknown, as = fail): Finding {
  if (error instanceof PurserError) return as(error.message, error.remedy);
  return as(cleanText(messageOf(error), 300), "Check that PURSER_HOME is a folder that you can write to, then retry.");
}

/** Prints findings as they come, and counts them. */
export class Report {
  private readonly counts = { ok: 0, warn: 0, fail: 0 };

  get failed(): boolean {
    return this.counts.fail > 0;
  }

  add(subject: string, ...findings: Finding[]): void {
    for (const finding of findings) {
      this.counts[finding.level]++;
      console.log(redact(`${finding.level.padEnd(6)}${subject.padEnd(10)}${finding.text}`));
      if (finding.level !== "ok") console.log(redact(`${"".padEnd(16)}Fix: ${finding.fix}`));
    }
  }

  /** What a check throws is a failure, and the next check still runs. */
  async check<T>(subject: string, work: (add: Add) => T): Promise<Awaited<T> | undefined> {
    try {
      return await work((...findings) => this.add(subject, ...findings));
    } catch (error) {
      this.add(subject, findingOf(error));
      return undefined;
    }
  }

  summary(): string {
    const count = (number: number, noun: string): string => `${number} ${noun}${number === 1 ? "" : "s"}`;
    return `${count(this.counts.fail, "failure")}, ${count(this.counts.warn, "warning")}.`;
  }
}
