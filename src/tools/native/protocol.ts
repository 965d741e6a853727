import { getAddressDecoder, getStructDecoder, getU32Decoder } from "@solana/kit";
import { type Account, rpcAddress } from "../../chain/accounts.ts";
import type { AccountDescription } from "../../chain/decoded-account.ts";
import { describeProgram } from "../../chain/inspect-address.ts";
import { decodeWhole } from "../../chain/layouts.ts";
import { PROGRAM_DATA_HEADER, PROGRAM_LAYOUT } from "../../chain/loader-layouts.ts";
import { asLookupTable } from "../../chain/lookup-tables.ts";
import type { Protocol } from "../../chain/protocol.ts";
import type { Chain } from "../../chain/rpc/connection.ts";
import { COMPUTE_BUDGET_PROGRAM, LOOKUP_TABLE_PROGRAM, UPGRADEABLE_LOADER, VOTE_PROGRAM } from "../../core/programs.ts";

/** The Vote program has no client that decodes its accounts. */
const VOTE_HEADER = getStructDecoder([
  ["version", getU32Decoder()],
  ["validator", getAddressDecoder()],
]);

async function describeUpgradeable(chain: Chain, { address, data }: Account): Promise<AccountDescription | undefined> {
  const program = decodeWhole(PROGRAM_LAYOUT, data);
  if (!program) return undefined;
  const options = { encoding: "base64", dataSlice: { offset: 0, length: PROGRAM_DATA_HEADER.fixedSize } } as const;
  const { value } = await chain.rpc.getAccountInfo(rpcAddress(program.programData), options).send();
  if (!value) return describeProgram(chain, address, ", now closed");
  const holder = decodeWhole(PROGRAM_DATA_HEADER, Buffer.from(value.data[0], "base64"))?.upgradeAuthority;
  if (!holder) return describeProgram(chain, address, ", with no upgrade authority");
  const described = describeProgram(chain, address, ", whose upgrade authority can replace its code");
  return { ...described, authorities: { "upgrade authority": holder } };
}

/** The cluster's own programs, whose accounts Purser describes and never changes. */
export const native: Protocol = {
  name: "Native",
  programs: [COMPUTE_BUDGET_PROGRAM, LOOKUP_TABLE_PROGRAM, UPGRADEABLE_LOADER, VOTE_PROGRAM],
  programNames: {
    [COMPUTE_BUDGET_PROGRAM]: "Compute Budget",
    [LOOKUP_TABLE_PROGRAM]: "Address Lookup Table",
    [UPGRADEABLE_LOADER]: "Upgradeable Loader",
    [VOTE_PROGRAM]: "Vote",
  },
  async describeAccount(account, chain) {
    if (account.executable) return describeUpgradeable(chain, account);
    const table = asLookupTable(account);
    if (table) return { kind: "lookup-table", summary: `A lookup table of ${table.state.addresses.length} addresses.` };
    const vote = account.owner === VOTE_PROGRAM ? decodeWhole(VOTE_HEADER, account.data) : undefined;
    const summary = `The vote account of validator ${vote?.validator}. Stake is delegated to it.`;
    return vote && { kind: "vote-account", summary };
  },
};
