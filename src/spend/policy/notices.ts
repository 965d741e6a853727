/** Something that the owner should know about where the policy comes from. A server is its machine and file. */
export type PolicyNotice =
  { kind: "files-differ"; servers: string[]; isSaved: boolean } | { kind: "files-replaced"; servers: string[] };

/** Without `namesServers`, for a caller, who has no need of the machines' names. */
export function wordPolicyNotice(notice: PolicyNotice, namesServers = true): string {
  const where = namesServers ? ` (${notice.servers.join(", ")})` : "";
  if (notice.kind === "files-replaced")
    return `The policy saved in the console has replaced policy.json${where}, which is ignored until it is edited. The owner can delete it.`;
  return notice.isSaved
    ? `A policy.json${where} differs from the policy saved in the console, so every server obeys the strictest of both. The owner can delete the file, or save again.`
    : `The servers' policy.json files differ${where}, so every server obeys the strictest of them all. The owner can make them equal, or save one policy in the console.`;
}
