/** Settings that give a server an empty journal. The suites named journal-* take theirs from here. */
export async function journalSettings() {
  return {};
}
