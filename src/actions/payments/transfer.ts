import { z } from "zod";
import { getAccounts } from "../../chain/accounts.ts";
import { LAMPORTS_PER_SIGNATURE } from "../../chain/fees.ts";
import type { Chain } from "../../chain/rpc/connection.ts";
import { hasTerms, isName } from "../../core/address.ts";
import { formatSol, SOL_DECIMALS, sum, toBaseUnits } from "../../core/amounts.ts";
import { PurserError } from "../../core/errors.ts";
import { resolveToken, SOL } from "../../core/known-tokens.ts";
import { quoteStranger } from "../../core/untrusted.ts";
import { ERROR_STATUSES } from "../../spend/outcome.ts";
import { type Step, spending } from "../../spend/plan.ts";
import { rentPaid } from "../../spend/rent-paid.ts";
import { memoInstructions } from "../../tools/memo/memo.ts";
import { orCoreItem } from "../../tools/metaplex/core/handling.ts";
import { findProgrammableNft } from "../../tools/metaplex/programmable.ts";
import { resolveAddress } from "../../tools/names/resolve-address.ts";
import { parseRequest } from "../../tools/solana-pay/link.ts";
import { addReferences, assertAgrees } from "../../tools/solana-pay/pay-request.ts";
import { assertCanPayRent, assertCanSend, assertReachesRent, solTransfer } from "../../tools/system/sol-transfer.ts";
import { tokenAccountRent } from "../../tools/token/open-token-account.ts";
import { assertCanHold, payeeOf } from "../../tools/token/recipients.ts";
import { getTokenAccounts } from "../../tools/token/token-accounts.ts";
import { readTokenParties } from "../../tools/token/token-parties.ts";
import { assertTransferable, drawFrom, tokenTransfer, transferFee } from "../../tools/token/token-transfer.ts";
import { formatTokens, tokenLabel, toTokenUnits, transferHookOf, withToken } from "../../tools/token/tokens.ts";
import { defineWrite } from "../define.ts";
import { EXAMPLE } from "../examples.ts";
import * as fields from "../fields.ts";
import { type Order, type Payment, sendCoreNft, sendProgrammableNft } from "./transfer-nft.ts";

const MEMO_BYTES = 500;

async function paySol(chain: Chain, { wallet, to, amount, memo }: Order): Promise<Payment> {
  const asked = amount.isAll ? undefined : toBaseUnits(amount, SOL_DECIMALS, SOL);
  const [[own, account = null], rentMinimum] = await Promise.all([
    getAccounts(chain, [wallet, to.address]),
    chain.rent(0),
  ]);
  const [recipient, balance] = [{ ...to, account }, own?.lamports ?? 0n];
  const lamports = asked ?? balance - LAMPORTS_PER_SIGNATURE;
  assertCanHold(recipient);
  assertCanSend(balance, lamports, rentMinimum);
  assertReachesRent(recipient, lamports, rentMinimum);
  const instructions = [...memoInstructions(memo), solTransfer(wallet, to.address, lamports)];
  const step = { instructions, intent: { spends: { [SOL]: lamports }, recipients: [to.address] } };
  return { step, amount: formatSol(lamports), received: formatSol(lamports), label: SOL, warnings: [] };
}

async function payToken(chain: Chain, mint: string, order: Order): Promise<Payment> {
  const { wallet, to, amount, memo } = order;
  const reading = Promise.all([readTokenParties(chain, wallet, mint, to), chain.rent(0)]);
  // A programmable NFT may go to a frozen account, so the recipient's refusal waits until the token is known.
  reading.catch(() => {});
  const [token, held] = await withToken(chain, mint, getTokenAccounts(chain, wallet, { mint }));
  const programmable = await findProgrammableNft(chain, held);
  if (programmable) return sendProgrammableNft(chain, token, programmable, order);
  const [{ destination, lamports }, rentMinimum] = await reading;
  assertTransferable(token);
  const draws = drawFrom(held, amount.isAll ? "all" : toTokenUnits(amount, token), token);
  const rent = destination.existing ? 0n : await tokenAccountRent(chain, token);
  assertCanPayRent(lamports, rent, rentMinimum);

  const units = sum(draws.map((draw) => draw.units));
  const kept = sum(draws.map((draw) => transferFee(token, draw.units)));
  const [received, hook] = [formatTokens(units - kept, token), transferHookOf(token)];
  const warnings = [
    ...(kept > 0n
      ? [`The token's issuer keeps a fee of ${formatTokens(kept, token)}, so the recipient gets ${received}.`]
      : []),
    ...(hook ? [`This token runs program ${hook} on each transfer.`] : []),
  ];
  const instructions = await tokenTransfer(chain, { wallet, token, draws, destination, memo });
  const step = {
    instructions,
    intent: { spends: spending([mint, units], [SOL, rent]), recipients: [destination.owner] },
    // As asked, because the units of an interest-bearing token differ from one moment to the next.
    payments: [
      {
        ...payeeOf(destination, to.address),
        token: mint,
        amount: amount.isAll ? formatTokens(units, token) : amount.text,
      },
    ],
  };
  return { step, amount: formatTokens(units, token), received, label: tokenLabel(token), warnings };
}

/** A recipient looks for the payment by its references, and only the token programs' transfers carry them. */
function assertReferenced({ instructions }: Step, references: readonly string[]): void {
  const keys = instructions.flatMap(({ keys }) => keys.map(({ pubkey }) => pubkey.toBase58()));
  if (references.every((reference) => keys.includes(reference))) return;
  throw new PurserError("UNSUPPORTED", "This kind of NFT cannot carry the link's reference.", "Give the bare address.");
}

export const transfer = defineWrite({
  name: "transfer",
  title: "Send SOL or a token",
  description:
    "Sends SOL, a token or an NFT to one recipient, opening their account if needed. For several recipients, use batch_transfer.",
  toolset: "payments",
  input: {
    to: fields.addressOrRequest("Address, contact or .sol name"),
    amount: fields.amount('Whole tokens as decimal text, or "all"'),
    token: fields.tokenOrSol(),
    memo: fields.chainText(MEMO_BYTES, "Public on-chain note").optional(),
    allowProgramOwner: z.boolean().optional().describe("Allow a keyless recipient, such as a multisig vault"),
  },
  output: { to: z.string(), token: z.string(), amount: z.string(), received: z.string(), rent: z.string().optional() },
  examples: [
    { request: "Send half a SOL to this address.", input: { to: EXAMPLE.recipient, amount: "0.5" } },
    {
      request: "Pay invoice 17: 25 of this token.",
      input: { to: EXAMPLE.recipient, amount: "25", token: EXAMPLE.mint, memo: "Invoice 17" },
    },
  ],
  identity: async ({ allowProgramOwner: _, ...payment }) => payment,
  async plan({ amount, allowProgramOwner, ...input }, context) {
    const { chain } = context;
    const token = resolveToken((await chain.cluster()).network, input.token);
    const request = hasTerms(input.to) ? parseRequest(input.to) : undefined;
    if (request) assertAgrees(request, { amount, token, memo: input.memo }, MEMO_BYTES);
    const memo = input.memo ?? (request?.memo || undefined);
    const to = request?.recipient ?? input.to;
    const [wallet, address] = await Promise.all([context.wallet(), resolveAddress(chain, to)]);
    const order = { wallet, to: { address, allowProgramOwner }, amount, memo };
    const { step, label, warnings, concerns, ...amounts } = await (token === SOL
      ? paySol(chain, order)
      : orCoreItem(chain, token, payToken(chain, token, order), (item) => sendCoreNft(chain, item, order)));
    if (request) addReferences(step.instructions, request);
    if (request) assertReferenced(step, request.references);
    const name = isName(input.to) ? ` (${quoteStranger(input.to)})` : "";
    const note = memo === undefined ? "" : `, with memo ${quoteStranger(memo, MEMO_BYTES)}`;
    return {
      summary: `Send ${amounts.amount} ${label} to ${address}${name}${note}.`,
      // Solana Pay has its payee read the last instruction.
      steps: [request ? { ...step, budgetFirst: true } : step],
      details: { to: address, token, ...amounts },
      warnings: address === wallet ? [...warnings, "The recipient is this wallet itself."] : warnings,
      concerns,
      named: name ? [address] : [],
    };
  },
  report: (outcome, { token }) => ({
    ...(outcome.status !== "confirmed" && { received: ERROR_STATUSES.includes(outcome.status) ? "0" : undefined }),
    // Whoever lands first opens the account, so only the outcome knows who paid.
    ...(token !== SOL && { rent: rentPaid(outcome) }),
  }),
});
