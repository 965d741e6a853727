import { z } from "zod";
import { requestAirdrop as askFaucet } from "../../chain/request-airdrop.ts";
import { formatSol, parseAmount, SOL_DECIMALS, toBaseUnits } from "../../core/amounts.ts";
import { PurserError } from "../../core/errors.ts";
import { SOL } from "../../core/known-tokens.ts";
import { explorerUrl, holdsRealMoney } from "../../core/networks.ts";
import { resolveAddress } from "../../tools/names/resolve-address.ts";
import { defineRead } from "../define.ts";
import * as fields from "../fields.ts";

export const requestAirdrop = defineRead({
  name: "request_airdrop",
  title: "Free test SOL",
  description: "Asks a test network's faucet for free SOL. Not on mainnet.",
  toolset: "wallet",
  changesState: true,
  input: { amount: fields.amount("SOL. Default: 1").optional(), to: fields.address("Default: this wallet").optional() },
  output: {
    status: z.enum(["confirmed", "pending"]),
    owner: z.string(),
    amount: z.string(),
    signature: z.string(),
    explorerUrl: z.string().optional(),
  },
  examples: [{ request: "Get me 2 test SOL.", input: { amount: "2" } }],
  async run({ amount = parseAmount("1"), to }, context) {
    const { network } = await context.chain.cluster();
    if (holdsRealMoney(network)) {
      throw new PurserError(
        "UNSUPPORTED",
        `There is no faucet on ${network}.`,
        "Use the sandbox or devnet for free SOL.",
      );
    }
    const [owner, lamports] = [
      await (to ? resolveAddress(context.chain, to) : context.wallet()),
      toBaseUnits(amount, SOL_DECIMALS, SOL),
    ];
    const { status, signature } = await askFaucet(context.chain, owner, lamports, context);
    return { status, owner, amount: formatSol(lamports), signature, explorerUrl: explorerUrl(network, signature) };
  },
});
