import { onTestFinished, vi } from "vitest";

/** Moves this process's clock on until the test ends. Timers are left alone. */
export function skipAhead(ms) {
  const before = Date.now.getMockImplementation?.() ?? Date.now.bind(Date);
  const spy = vi.spyOn(Date, "now").mockImplementation(() => before() + ms);
  onTestFinished(() => spy.mockRestore());
}
