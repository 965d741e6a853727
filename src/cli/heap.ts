/**
 * With memory to spare, V8 lets garbage grow to three times what is in use, which a long run of small jobs does not
 * need. Electron's V8 may abort on a flag that is set late.
 */
export async function limitHeapGrowth(): Promise<void> {
  if (!process.versions.electron) (await import("node:v8")).setFlagsFromString("--heap-growing-percent=30");
}
