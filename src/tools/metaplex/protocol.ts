import type { Protocol } from "../../chain/protocol.ts";
import { asMetaplexMetadata, METAPLEX_PROGRAM } from "./token-metadata.ts";

export const metaplex: Protocol = {
  name: "Metaplex Token Metadata",
  programs: [METAPLEX_PROGRAM],
  async describeAccount(account) {
    const metadata = asMetaplexMetadata(account);
    return metadata && { kind: "token-metadata", summary: "The Metaplex metadata of a token.", token: metadata.mint };
  },
};
