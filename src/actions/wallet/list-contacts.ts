import { z } from "zod";
import { defineRead } from "../define.ts";
import * as fields from "../fields.ts";

const MOST_SHOWN = 50;

export const listContacts = defineRead({
  name: "list_contacts",
  title: "List contacts",
  description: "The owner's names for addresses and tokens. A name works in place of either, in any tool.",
  toolset: "wallet",
  ownNetworkOnly: true,
  input: { query: z.string().trim().max(100).optional().describe("Part of a name") },
  output: { contacts: fields.contacts, total: z.int(), note: z.string().optional() },
  examples: [{ request: "Whom can I pay by name?", input: {} }],
  async run({ query }, { contacts }) {
    const book = await contacts.book();
    const found = query ? book.search(query) : book.contacts;
    return {
      contacts: found.slice(0, MOST_SHOWN),
      total: found.length,
      note: found.length > MOST_SHOWN ? `These are the first ${MOST_SHOWN}. Narrow them with query.` : undefined,
    };
  },
});
