import { z } from "zod";
import { getAccounts } from "../../chain/accounts.ts";
import { max, SOL_DECIMALS, toBaseUnits } from "../../core/amounts.ts";
import { PurserError } from "../../core/errors.ts";
import { SOL } from "../../core/known-tokens.ts";
import { depositSol } from "../../tools/stake-pool/instructions.ts";
import { quoteDeposit } from "../../tools/stake-pool/quotes.ts";
import { setAside } from "../../tools/system/set-aside.ts";
import { openTokenAccount, tokenAccountRent } from "../../tools/token/open-token-account.ts";
import { associatedAddress, asTokenAccount } from "../../tools/token/token-accounts.ts";
import { formatTokens } from "../../tools/token/tokens.ts";
import { defineWrite } from "../define.ts";
import * as fields from "../fields.ts";
import { lessBps, phraseOf, planReceiptTrade, RECEIPT_TERMS, reportReceived } from "../receipt-trade.ts";
import {
  assertFits,
  costPercent,
  getCurrentPool,
  POOL_SLIPPAGE_BPS,
  poolField,
  poolIdentity,
  termsOfPool,
} from "./current-pool.ts";

const NO_WAY_OUT = "The pool pays out SOL only with its operator's signature, so liquid_unstake will not work on it.";

export const liquidStake = defineWrite({
  name: "liquid_stake",
  title: "Stake SOL for a liquid token",
  description:
    "Deposits SOL in an SPL stake pool for its token, such as JitoSOL, which earns staking rewards and can be sent or sold. liquid_unstake turns it back. To choose a validator, use stake_sol.",
  toolset: "staking",
  input: {
    pool: poolField(),
    amount: fields.amount('SOL as decimal text, or "all" but what rent and fees need'),
  },
  output: { pool: z.string(), ...RECEIPT_TERMS, costPercent: z.number() },
  examples: [{ request: "Stake 5 SOL with Jito.", input: { pool: "JitoSOL", amount: "5" } }],
  identity: poolIdentity,
  async plan(input, context) {
    const { chain } = context;
    const asked = input.amount.isAll ? "all" : toBaseUnits(input.amount, SOL_DECIMALS, SOL);
    const wallet = await context.wallet();
    const current = await getCurrentPool(input.pool, context);
    const { pool, token, updates } = current;
    if (pool.depositAuthority && pool.depositAuthority !== wallet) {
      const problem = `Pool ${pool.address} takes SOL only with the signature of ${pool.depositAuthority}.`;
      throw new PurserError("FORBIDDEN", problem, "Choose another pool, or buy its token with swap.");
    }
    const account = associatedAddress(wallet, token.address, token.program);
    const [[own, held = null], accountRent, rentMinimum] = await Promise.all([
      getAccounts(chain, [wallet, account]),
      tokenAccountRent(chain, token),
      chain.rent(0),
    ]);
    const isOpen = !!asTokenAccount(held);
    const rent = isOpen ? 0n : max(0n, accountRent - (held?.lamports ?? 0n));
    const gives = { id: SOL, units: setAside(asked, { balance: own?.lamports ?? 0n, rent, rentMinimum }) };
    const { units, rebate, worth } = quoteDeposit(pool, gives.units);
    const { step, details, minimum } = planReceiptTrade(
      {
        program: pool.program,
        gives,
        expects: { id: token.address, token, units },
        least: lessBps(units, POOL_SLIPPAGE_BPS),
        rent,
        instructions: (least) => [
          ...updates,
          ...(isOpen ? [] : [openTokenAccount(wallet, wallet, token)]),
          depositSol(pool, { wallet, account }, gives.units, least),
        ],
      },
      context,
    );
    assertFits(current, step, wallet);
    const percent = costPercent(gives.units, worth);
    const { exchange, warnings } = termsOfPool(current, percent, "of SOL that is staked and then unstaked");
    const isClosed = !!pool.withdrawalAuthority && pool.withdrawalAuthority !== wallet;
    return {
      summary: `Stake ${phraseOf(gives)} in pool ${pool.address} for at least ${phraseOf(minimum)}.`,
      steps: [step],
      details: {
        pool: pool.address,
        ...details,
        expectedReceived: formatTokens(units + rebate, token),
        costPercent: percent,
      },
      exchange,
      warnings: [...warnings, ...(isClosed ? [NO_WAY_OUT] : [])],
    };
  },
  report: reportReceived,
});
