import type { Account } from "../../chain/accounts.ts";
import { type DecodedAccount, heldPowers } from "../../chain/decoded-account.ts";
import type { Protocol } from "../../chain/protocol.ts";
import { SOL } from "../../core/known-tokens.ts";
import { SYSTEM_PROGRAM } from "../../core/programs.ts";
import { decodeInstruction } from "./decode-instruction.ts";
import { asNonce } from "./nonce.ts";

function decodeAccount(account: Account): DecodedAccount | undefined {
  const authorities = heldPowers({ "nonce authority": asNonce(account)?.authority });
  const [owner] = Object.values(authorities);
  return owner ? { authorities, assets: [{ token: SOL, units: account.lamports, owner }] } : undefined;
}

export const system: Protocol = {
  name: "System",
  programs: [SYSTEM_PROGRAM],
  decodeInstruction,
  decodeAccount,
  describeAccount: async (account) =>
    decodeAccount(account) && {
      kind: "nonce-account",
      summary: "A durable nonce: a transaction signed with it does not expire.",
    },
  errors: {
    [SYSTEM_PROGRAM]: {
      0: { reason: "the account already exists" },
      1: { reason: "there is not enough SOL", lacksFunds: true },
    },
  },
};
