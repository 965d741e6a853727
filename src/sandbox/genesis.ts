import {
  address,
  fixEncoderSize,
  getAddressEncoder,
  getArrayEncoder,
  getBooleanEncoder,
  getStructEncoder,
  getTupleEncoder,
  getU8Encoder,
  getU32Encoder,
  getU64Encoder,
  getUnitEncoder,
} from "@solana/kit";
import { MINT_SIZE } from "@solana/spl-token";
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
const PRIOR_VOTERS = 32;

function nativeMint(program: string): Account {
  const data = Buffer.alloc(MINT_SIZE);
  data[MINT.decimals] = 9;
  data[MINT.isInitialized] = 1;
  return rentExemptAccount(program, data);
}

/** A version 3 vote state with one authorised voter and no votes. The Vote program has no client that writes one. */
function voteAccount(): Account {
  const [key, u64, identity] = [getAddressEncoder(), getU64Encoder(), address(VALIDATOR.identity)];
  const priorVoter = getTupleEncoder([key, u64, u64]);
  const layout = getStructEncoder([
    ["version", getU32Encoder()],
    ["node", key],
    ["withdrawer", key],
    ["commission", getU8Encoder()],
    ["voteCount", u64],
    ["hasRootSlot", getBooleanEncoder()],
    ["votersByEpoch", getArrayEncoder(getTupleEncoder([u64, key]), { size: u64 })],
    ["priorVoters", fixEncoderSize(getUnitEncoder(), PRIOR_VOTERS * priorVoter.fixedSize)],
    ["lastPriorVoter", u64],
    ["hasNoPriorVoter", getBooleanEncoder()],
  ]);
  const data = fixEncoderSize(layout, VOTE_ACCOUNT_BYTES).encode({
    version: 2,
    node: identity,
    withdrawer: identity,
    commission: VALIDATOR.commission,
    voteCount: 0,
    hasRootSlot: false,
    votersByEpoch: [[0, identity]],
    priorVoters: undefined,
    lastPriorVoter: PRIOR_VOTERS - 1,
    hasNoPriorVoter: true,
  });
  return rentExemptAccount(VOTE_PROGRAM, Buffer.from(data));
}

export function genesisAccounts(): [string, Account][] {
  return [
    [WRAPPED_SOL, nativeMint(TOKEN_PROGRAM)],
    ["9pan9bMn5HatX4EJdBwg9VgCa7Uz5HL8N1m5D3NdXejP", nativeMint(TOKEN_2022_PROGRAM)],
    [VALIDATOR.voteAccount, voteAccount()],
  ];
}
