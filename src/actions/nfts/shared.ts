import { z } from "zod";

export const summaryFields = {
  address: z.string(),
  name: z.string(),
  symbol: z.string(),
  standard: z.enum(["token-2022", "metaplex", "compressed", "core", "none"]),
  programmable: z.boolean().optional(),
  collection: z.string().nullable(),
};

export const notShown = (why: string, withCore = false): string =>
  `Compressed NFTs${withCore ? " and Metaplex Core assets" : ""} are not shown: ${why}.`;
