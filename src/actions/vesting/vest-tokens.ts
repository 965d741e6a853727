import { getEpochFee, getTransferFeeConfig } from "@solana/spl-token";
import { Keypair, type TransactionInstruction } from "@solana/web3.js";
import { z } from "zod";
import type { Chain } from "../../chain/rpc/connection.ts";
import { isName } from "../../core/address.ts";
import { type Amount, min, SOL_DECIMALS, sum, toBaseUnits } from "../../core/amounts.ts";
import { PurserError } from "../../core/errors.ts";
import { parseInterval } from "../../core/interval.ts";
import { resolveToken, SOL, spending, WRAPPED_SOL } from "../../core/known-tokens.ts";
import { Commitment } from "../../spend/commitment.ts";
import { ESCROW_BYTES, LOCK_PROGRAM } from "../../tools/lock/escrow.ts";
import { createEscrow, escrowAddress } from "../../tools/lock/instructions.ts";
import { endOf, scheduleOf, showTime, wordSchedule } from "../../tools/lock/schedule.ts";
import { resolveAddress } from "../../tools/names/resolve-address.ts";
import { setAside } from "../../tools/system/set-aside.ts";
import { assertUnshared, wrap } from "../../tools/token/admin/wrapped-sol.ts";
import { openTokenAccount, tokenAccountRent } from "../../tools/token/open-token-account.ts";
import { payeeOf } from "../../tools/token/recipients.ts";
import { getTokenAccounts } from "../../tools/token/token-accounts.ts";
import { readTokenParties } from "../../tools/token/token-parties.ts";
import { drawFrom, transferFee } from "../../tools/token/token-transfer.ts";
import { formatTokens, type Token, toTokenUnits } from "../../tools/token/tokens.ts";
import { defineWrite } from "../define.ts";
import { EXAMPLE } from "../examples.ts";
import * as fields from "../fields.ts";
import { assertVestable, phrase, readReceiving, unwrapIfNew } from "./escrow-plan.ts";

const BPS = 10_000n;

interface Funding {
  /** What the escrow gets. */
  units: bigint;
  /** What the token's issuer keeps, on top. */
  fee: bigint;
  source: string;
  before?: TransactionInstruction[];
  after?: TransactionInstruction[];
}

/** The program takes as much more as makes `units` arrive. */
function feeOnTop({ mint, clock }: Token, units: bigint): bigint {
  const config = getTransferFeeConfig(mint);
  if (!config) return 0n;
  const { transferFeeBasisPoints, maximumFee } = getEpochFee(config, clock.epoch);
  const kept = BPS - BigInt(transferFeeBasisPoints);
  return kept === 0n ? maximumFee : min(maximumFee, (units * BPS + kept - 1n) / kept - units);
}

async function fromTokens(chain: Chain, wallet: string, token: Token, amount: Amount): Promise<Funding> {
  const held = await getTokenAccounts(chain, wallet, { mint: token.address });
  const all = (): bigint => sum(drawFrom(held, "all", token).map(({ units }) => units));
  const units = amount.isAll ? all() - transferFee(token, all()) : toTokenUnits(amount, token);
  const fee = feeOnTop(token, units);
  const [draw, second] = drawFrom(held, units + fee, token);
  if (draw && !second) return { units, fee, source: draw.account };
  const remedy = 'Gather it first: transfer "all" of it to this wallet\'s own address.';
  throw new PurserError("INVALID_INPUT", "No one token account of the wallet's holds that much.", remedy);
}

async function fromSol(
  chain: Chain,
  wallet: string,
  balance: bigint,
  amount: Amount,
  deposit: bigint,
): Promise<Funding> {
  const [{ token, destination, rent }, rentMinimum] = await Promise.all([
    readReceiving(chain, wallet, WRAPPED_SOL, wallet),
    chain.rent(0),
  ]);
  assertUnshared(destination);
  const asked = amount.isAll ? "all" : toBaseUnits(amount, SOL_DECIMALS, SOL);
  const units = setAside(asked, { balance, rent: rent + deposit, rentMinimum });
  const [before, after] = [wrap(destination, units), unwrapIfNew(destination, token)];
  return { units, fee: 0n, source: destination.address, before, after };
}

export const vestTokens = defineWrite({
  name: "vest_tokens",
  title: "Vest tokens",
  description:
    "Locks tokens in Jupiter Lock for a recipient, released evenly from now until a date. It counts as a payment to them, and cannot be undone unless cancellable. For one release, give the same time as cliff and until.",
  toolset: "vesting",
  input: {
    token: fields.token(),
    amount: fields.amount('Whole tokens as decimal text, or "all"'),
    to: fields.address("Who can claim them: address, contact or .sol name"),
    until: fields.until("When all has vested: 2027-12-31 (its end, UTC) or an ISO time"),
    cliff: fields.since("Nothing is released before this date, then all that has accrued").optional(),
    every: z
      .string()
      .transform((text) => parseInterval(text).seconds)
      .optional()
      .describe("Time between releases: 30s, 6h, 1w, 1mo… Default: 1d"),
    cancellable: z.boolean().optional().describe("This wallet may take back what has not vested"),
    allowProgramOwner: z.boolean().optional().describe("Allow a keyless recipient, such as a multisig vault"),
  },
  output: {
    address: z.string(),
    to: z.string(),
    token: z.string(),
    amount: z.string(),
    firstRelease: z.string(),
    lastRelease: z.string(),
    cancellable: z.boolean(),
  },
  examples: [
    {
      request: "Vest 12 of this token to her, monthly until the end of 2040, with nothing before 2038.",
      input: {
        token: EXAMPLE.mint,
        amount: "12",
        to: EXAMPLE.recipient,
        until: "2040-12-31",
        cliff: "2038-01-01",
        every: "1mo",
      },
    },
  ],
  identity: async ({ allowProgramOwner: _, every = 86_400, ...terms }) => ({ ...terms, every }),
  async plan({ amount, until, cliff, every = 86_400, cancellable = false, allowProgramOwner, ...input }, context) {
    const { chain } = context;
    const asked = resolveToken((await chain.cluster()).network, input.token);
    const mint = asked === SOL ? WRAPPED_SOL : asked;
    const [wallet, address] = await Promise.all([context.wallet(), resolveAddress(chain, input.to)]);
    const { token, destination, lamports } = await readTokenParties(chain, wallet, mint, {
      address,
      allowProgramOwner,
    });
    assertVestable(token);
    const rent = sum(await Promise.all([chain.rent(ESCROW_BYTES), tokenAccountRent(chain, token)]));
    const {
      units,
      fee,
      source,
      before = [],
      after = [],
    } = await (asked === SOL
      ? fromSol(chain, wallet, lamports, amount, rent)
      : fromTokens(chain, wallet, token, amount));
    const seconds = (ms: number): bigint => BigInt(Math.floor(ms / 1000));
    const schedule = scheduleOf(units, {
      start: token.clock.unixSeconds,
      cliff: cliff === undefined ? undefined : seconds(cliff),
      end: seconds(until),
      every: BigInt(every),
    });

    // Whoever could guess this key could take the address first.
    const key = Keypair.generate();
    const [base, to, shown] = [key.publicKey.toBase58(), destination.owner, formatTokens(units, token)];
    const escrow = escrowAddress(base);
    const create = createEscrow({
      base,
      creator: wallet,
      source,
      recipient: to,
      token,
      schedule,
      isCancellable: cancellable,
    });
    const payees = to === wallet ? [] : [to];
    const payments = payees.map((owner) => ({ owner, token: mint === WRAPPED_SOL ? SOL : mint, units }));
    const step = {
      instructions: [...before, openTokenAccount(wallet, escrow, token), create, ...after],
      signers: [key],
      // The recipient is named here so that it is checked as any payment's is, though it gains nothing yet.
      intent: { spends: spending([mint, units + fee], [SOL, rent]), recipients: payees },
      upFront: asked === SOL ? units + rent : undefined,
      commitment: new Commitment({ program: LOCK_PROGRAM, records: [escrow], payments, payees }),
      payments: [{ ...payeeOf(destination, address), token: asked, amount: shown }],
    };
    const releases = wordSchedule(schedule, (part) => formatTokens(part, token));
    const ending = cancellable ? "This wallet can cancel what has not vested." : "It cannot be cancelled.";
    return {
      summary: `Vest ${phrase(units, token)} to ${to}: ${releases}. ${ending}`,
      steps: [step],
      details: {
        address: escrow,
        to,
        token: asked,
        amount: shown,
        firstRelease: showTime(schedule.cliffTime),
        lastRelease: showTime(endOf(schedule)),
        cancellable,
      },
      warnings: fee > 0n ? [`The token's issuer keeps ${phrase(fee, token)} on top, and a fee from each claim.`] : [],
      named: isName(input.to) ? payees : [],
    };
  },
  // Each try has a new address.
  report: ({ status }) => (status === "confirmed" || status === "pending" ? {} : { address: undefined }),
});
