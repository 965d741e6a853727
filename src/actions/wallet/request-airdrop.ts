import { z } from "zod";
import { requestAirdrop as askFaucet } from "../../chain/request-airdrop.ts";
import { formatAmount, parseAmount, SOL_DECIMALS, toBaseUnits } from "../../core/amounts.ts";
import { PurserError } from "../../core/errors.ts";
import { findToken, SOL, USDC, USDC_DECIMALS } from "../../core/known-tokens.ts";
import { explorerUrl, holdsRealMoney } from "../../core/networks.ts";
import { resolveAddress } from "../../tools/names/resolve-address.ts";
import { defineRead } from "../define.ts";
import * as fields from "../fields.ts";

export const requestAirdrop = defineRead({
  name: "request_airdrop",
  title: "Free test SOL",
  description: "Asks a test network's faucet for free SOL, or the sandbox's for USDC. Not on mainnet.",
  toolset: "wallet",
  changesState: true,
  input: {
    amount: fields.amount("Default: 1").optional(),
    token: fields.token("SOL (default) or USDC").optional(),
    to: fields.address("Default: this wallet").optional(),
  },
  output: {
    status: z.enum(["confirmed", "pending"]),
    owner: z.string(),
    amount: z.string(),
    token: z.string(),
    signature: z.string(),
    explorerUrl: z.string().optional(),
  },
  examples: [{ request: "Get me 2 test SOL.", input: { amount: "2" } }],
  async run({ amount = parseAmount("1"), token: named = SOL, to }, context) {
    const { network } = await context.chain.cluster();
    if (holdsRealMoney(network)) {
      throw new PurserError(
        "UNSUPPORTED",
        `There is no faucet on ${network}.`,
        "Use the sandbox or devnet for free SOL.",
      );
    }
    const token = findToken(network, named);
    const mint = network === "sandbox" && token === USDC ? USDC : undefined;
    if (token !== SOL && !mint) {
      const problem = `The faucet on ${network} gives only ${network === "sandbox" ? "SOL and USDC" : "SOL"}.`;
      throw new PurserError("UNSUPPORTED", problem, "Leave out token, or make a test token with create_token.");
    }
    const [decimals, symbol] = mint ? [USDC_DECIMALS, "USDC"] : [SOL_DECIMALS, SOL];
    const [owner, units] = [
      await (to ? resolveAddress(context.chain, to) : context.wallet()),
      toBaseUnits(amount, decimals, symbol),
    ];
    const { status, signature } = await askFaucet(context.chain, owner, units, context, mint);
    return {
      status,
      owner,
      amount: formatAmount(units, decimals),
      token: mint ?? SOL,
      signature,
      explorerUrl: explorerUrl(network, signature),
    };
  },
});
