import { z } from "zod";
import { inspectAddress as inspect } from "../../chain/inspect-address.ts";
import { resolveAddress } from "../../tools/names/resolve-address.ts";
import { defineRead } from "../define.ts";
import { EXAMPLE } from "../examples.ts";
import * as fields from "../fields.ts";
import { accountByIdl, readAccountByIdl } from "../programs/by-idl.ts";

const text = z.string().optional();

export const inspectAddress = defineRead({
  name: "inspect_address",
  title: "What an address is",
  description:
    "What an address is (wallet, token mint, token account, program, stake…) and who controls it. Also resolves a name. For holdings use get_portfolio; for a token's risks, check_token.",
  toolset: "wallet",
  input: { address: fields.address("Address, or .sol or .sns name") },
  output: {
    address: z.string(),
    kind: z.string().describe("wallet, unused, program-derived, program, mint, token-account, stake-account…"),
    summary: z.string(),
    solBalance: z.string(),
    ownerProgram: text,
    dataBytes: z.number().optional(),
    authorities: z.record(z.string(), z.string()).optional(),
    name: text,
    symbol: text,
    uri: text,
    decimals: z.number().optional(),
    supply: text,
    extensions: z.array(z.string()).optional(),
    token: text,
    amount: text,
    state: text,
    validator: text,
    idlAccount: accountByIdl.optional(),
    note: text,
  },
  untrusted: ["name", "symbol", "uri", "fields"],
  examples: [
    { request: "Is this a wallet?", input: { address: EXAMPLE.recipient } },
    { request: "Who can mint this token?", input: { address: EXAMPLE.mint } },
  ],
  async run(input, context) {
    const { chain } = context;
    const address = await resolveAddress(chain, input.address);
    const [found, { unseenNote }] = await Promise.all([inspect(chain, address), chain.cluster()]);
    const program = found.kind === "data-account" && found.ownerProgram;
    const idlAccount = program ? await readAccountByIdl(context, address, program) : undefined;
    return { address, ...found, idlAccount, note: found.ownerProgram ? undefined : unseenNote };
  },
});
