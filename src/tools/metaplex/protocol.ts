import type { Protocol } from "../../chain/protocol.ts";
import { decodeAccount, decodeInstruction } from "./decode.ts";
import { asMetadataAccount, METAPLEX_PROGRAM } from "./token-metadata.ts";

const ASK_DELEGATE = "Unlist or unstake it in the app that did this.";

export const metaplex: Protocol = {
  name: "Metaplex Token Metadata",
  programs: [METAPLEX_PROGRAM],
  decodeInstruction,
  decodeAccount,
  async describeAccount(account) {
    const metadata = asMetadataAccount(account);
    return metadata && { kind: "token-metadata", summary: "The Metaplex metadata of a token.", token: metadata.mint };
  },
  errors: {
    [METAPLEX_PROGRAM]: {
      7: { reason: "the signer is not the update authority" },
      11: { reason: "the name is too long" },
      12: { reason: "the symbol is too long" },
      13: { reason: "the URI is too long" },
      57: { reason: "an account belongs to another program or wallet than it should" },
      59: { reason: "the metadata is locked for ever" },
      68: { reason: "the signer does not hold the NFT" },
      128: { reason: "there are not enough tokens", lacksFunds: true },
      141: { reason: "the NFT already has a delegate", remedy: ASK_DELEGATE },
      147: { reason: "the NFT is listed for sale, and only its sale delegate can move it", remedy: ASK_DELEGATE },
      155: { reason: "the NFT is locked by its delegate", remedy: ASK_DELEGATE },
      178: { reason: "the NFT has a delegate, and cannot be burnt until that is revoked", remedy: ASK_DELEGATE },
      184: { reason: "there are not enough tokens", lacksFunds: true },
    },
  },
};
