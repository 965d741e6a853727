import { base58 } from "@scure/base";
import { WRAPPED_SOL } from "../core/known-tokens.ts";
import { TOKEN_2022_PROGRAM, TOKEN_PROGRAM, VOTE_PROGRAM } from "../core/programs.ts";
import { type Account, rentExemptAccount } from "./account.ts";
import { MINT } from "./tokens.ts";

export const VALIDATOR = {
  voteAccount: "SandboxVote11111111111111111111111111111111",
  identity: "SandboxNode11111111111111111111111111111111",
  commission: 5,
};
const VOTE_ACCOUNT_BYTES = 3762;

function nativeMint(program: string): Account {
  const data = Buffer.alloc(MINT.bytes);
  data[MINT.decimals] = 9;
  data[MINT.isInitialized] = 1;
  return rentExemptAccount(program, data);
}

/** A version 3 vote state with one authorised voter and no votes. */
function voteAccount(): Account {
  const data = Buffer.alloc(VOTE_ACCOUNT_BYTES);
  const offsets = { node: 4, withdrawer: 36, commission: 68, voterCount: 78, voter: 94, priorVoterIndex: 1662 };
  data.writeUInt32LE(2);
  for (const offset of [offsets.node, offsets.withdrawer, offsets.voter]) {
    data.set(base58.decode(VALIDATOR.identity), offset);
  }
  data[offsets.commission] = VALIDATOR.commission;
  data[offsets.voterCount] = 1;
  data[offsets.priorVoterIndex] = 31;
  data[offsets.priorVoterIndex + 8] = 1;
  return rentExemptAccount(VOTE_PROGRAM, data);
}

export function genesisAccounts(): [string, Account][] {
  return [
    [WRAPPED_SOL, nativeMint(TOKEN_PROGRAM)],
    ["9pan9bMn5HatX4EJdBwg9VgCa7Uz5HL8N1m5D3NdXejP", nativeMint(TOKEN_2022_PROGRAM)],
    [VALIDATOR.voteAccount, voteAccount()],
  ];
}
