import { z } from "zod";
import type { Chain } from "../../chain/rpc/connection.ts";
import { isName } from "../../core/address.ts";
import { SOL_DECIMALS } from "../../core/amounts.ts";
import { PurserError } from "../../core/errors.ts";
import { resolveToken, SOL } from "../../core/known-tokens.ts";
import { Commitment } from "../../spend/commitment.ts";
import { resolveAddress } from "../../tools/names/resolve-address.ts";
import { getSpendingLimits, type SpendingLimit } from "../../tools/squads/allowances.ts";
import { spendUnderLimit } from "../../tools/squads/instructions.ts";
import { SQUADS_PROGRAM } from "../../tools/squads/layouts.ts";
import { getMultisig } from "../../tools/squads/multisigs.ts";
import { getPhraser } from "../../tools/squads/words.ts";
import { openTokenAccount, tokenAccountRent } from "../../tools/token/open-token-account.ts";
import { payeeOf } from "../../tools/token/recipients.ts";
import { transferFee } from "../../tools/token/token-transfer.ts";
import { getToken } from "../../tools/token/tokens.ts";
import { defineWrite } from "../define.ts";
import { EXAMPLE } from "../examples.ts";
import * as fields from "../fields.ts";
import { EXAMPLE_MULTISIG, multisigField } from "./proposal-plan.ts";
import { checkVaultPayment, unitsOf } from "./vault-payment.ts";

const ASK = "Only the multisig's members can allow more; do not split the payment to get round it.";

/** The wallet's limit with the most left, of those that allow this token and recipient. */
async function findLimit(
  chain: Chain,
  multisig: string,
  spender: string,
  token: string,
  to: string,
): Promise<SpendingLimit> {
  const [all] = await Promise.all([getSpendingLimits(chain, "multisig", multisig), getMultisig(chain, multisig)]);
  const own = all.filter((limit) => limit.token === token && limit.spenders.includes(spender));
  const [best] = own
    .filter(({ recipients }) => recipients.length === 0 || recipients.includes(to))
    .sort((a, b) => Number(b.left - a.left));
  if (best) return best;
  const listed = own.flatMap(({ recipients }) => recipients).join(", ");
  const problem = listed
    ? `The allowance pays only ${listed}.`
    : `The multisig gives this wallet no allowance of ${token}.`;
  throw new PurserError("FORBIDDEN", problem, "Only the multisig's members can allow it.");
}

export const spendFromVault = defineWrite({
  name: "spend_from_vault",
  title: "Pay from a vault's allowance",
  description:
    "Pays SOL or a token from a Squads vault, within the allowance that get_wallet shows, with no vote. For more, use propose_transfer.",
  toolset: "multisig",
  input: {
    multisig: multisigField(),
    to: fields.address("Recipient's address or .sol name"),
    amount: fields.amount("Whole tokens as decimal text"),
    token: fields.tokenOrSol(),
  },
  output: { multisig: z.string(), vault: z.string(), to: z.string(), token: z.string(), amount: z.string() },
  examples: [
    {
      request: "Pay 0.1 SOL from the vault.",
      input: { multisig: EXAMPLE_MULTISIG, to: EXAMPLE.recipient, amount: "0.1" },
    },
  ],
  async plan({ multisig, amount, ...input }, context) {
    const { chain } = context;
    const token = resolveToken((await chain.cluster()).network, input.token);
    const [spender, to, mint] = await Promise.all([
      context.wallet(),
      resolveAddress(chain, input.to),
      token === SOL ? undefined : getToken(chain, token),
    ]);
    const units = unitsOf(amount, mint);
    const [limit, phrase] = await Promise.all([
      findLimit(chain, multisig, spender, token, to),
      getPhraser(chain, [token]),
    ]);
    const { vault, left, renewsAt } = limit;
    if (units > left) {
      const renewal = renewsAt ? `renews at ${renewsAt}` : "does not renew";
      const problem = `The allowance has ${phrase(left, token)} left of ${phrase(limit.amount, token)}, and ${renewal}.`;
      throw new PurserError("INSUFFICIENT_FUNDS", problem, ASK);
    }

    const { payee, inToken } = await checkVaultPayment(chain, vault, { to, amount, token });
    const opens = inToken && !inToken.destination.existing ? inToken.token : undefined;
    const use = spendUnderLimit({
      multisig,
      spender,
      limit: limit.address,
      vault,
      to: payee,
      units,
      decimals: mint?.decimals ?? SOL_DECIMALS,
      token: inToken && {
        mint: token,
        program: inToken.token.program,
        from: inToken.from,
        into: inToken.destination.address,
      },
    });
    const step = {
      instructions: [...(opens ? [openTokenAccount(spender, payee, opens)] : []), use],
      intent: { spends: { [SOL]: opens ? await tokenAccountRent(chain, opens) : 0n }, recipients: [payee] },
      commitment: new Commitment({ program: SQUADS_PROGRAM, outflows: { [token]: units } }),
      payments: [{ ...(inToken ? payeeOf(inToken.destination, to) : { to }), token, amount: amount.text }],
    };
    const kept = mint ? transferFee(mint, units) : 0n;
    return {
      summary: `Send ${phrase(units, token)} from vault ${vault} to ${payee}.`,
      steps: [step],
      details: { multisig, vault, to, token, amount: amount.text },
      warnings: kept > 0n ? [`The token's issuer keeps a fee of ${phrase(kept, token)}.`] : [],
      named: isName(input.to) ? [payee] : [],
    };
  },
});
