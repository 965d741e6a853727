import { z } from "zod";
import { PurserError } from "../../core/errors.ts";
import { wordNearMiss } from "../../core/near-miss.ts";
import { defineRead } from "../define.ts";
import { allowanceRow, readAllowances } from "./allowances.ts";

const NO_KEY =
  "No key is set, so this server only reads. The owner can run purser wallet new, or set SOLANA_PRIVATE_KEY or SOLANA_KEYPAIR_PATH.";

const limits = z.array(
  z.object({
    token: z.string(),
    perOperation: z.string().optional(),
    perDay: z.string().optional(),
    spentToday: z.string(),
    leftToday: z.string().optional(),
  }),
);

export const getWallet = defineRead({
  name: "get_wallet",
  title: "Wallet and limits",
  description:
    "This wallet's address, network, spending limits and what is left of them today. For what it holds, use get_portfolio.",
  toolset: "wallet",
  ownNetworkOnly: true,
  input: {},
  output: {
    address: z.string().nullable(),
    canSign: z.boolean(),
    policy: z.string(),
    limits,
    caller: z.string().optional(),
    callerLimits: limits.optional(),
    recipients: z.array(z.string()).optional(),
    buy: z.array(z.string()).optional(),
    maxFee: z.string().optional(),
    overLimit: z.enum(["ask", "refuse"]).optional(),
    allowances: z.array(allowanceRow).optional(),
    notices: z.array(z.string()).optional(),
  },
  examples: [{ request: "What is my address, and how much may you still spend today?", input: {} }],
  async run(_input, context) {
    const { findWallet, settings, spending } = context;
    const address = await findWallet();
    if (!address) return { address: null, canSign: false, policy: NO_KEY, limits: [] };
    if (settings.nearMiss)
      return { address, canSign: false, policy: wordNearMiss(settings.nearMiss).join(". "), limits: [] };
    try {
      const [own, { allowances, notes }] = await Promise.all([spending.limits(), readAllowances(context, address)]);
      const notices = notes.length > 0 ? [...(own.notices ?? []), ...notes] : own.notices;
      return { address, canSign: !settings.readOnly, ...own, allowances, notices };
    } catch (error) {
      // A broken policy or journal stops signing, and the address is still worth having.
      if (!(error instanceof PurserError)) throw error;
      return { address, canSign: false, policy: `${error.message} ${error.remedy}`, limits: [] };
    }
  },
});
