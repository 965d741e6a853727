import { getAccounts } from "../../chain/accounts.ts";
import type { Chain } from "../../chain/rpc/connection.ts";
import type { Amount } from "../../core/amounts.ts";
import { SOL } from "../../core/known-tokens.ts";
import { quoteStranger } from "../../core/untrusted.ts";
import type { Step } from "../../spend/plan.ts";
import { memoInstructions } from "../../tools/memo/memo.ts";
import { wordOthers } from "../../tools/metaplex/core/assets.ts";
import { refundOf } from "../../tools/metaplex/core/control.ts";
import { assertWhole, concernsOver, heldAsset } from "../../tools/metaplex/core/handling.ts";
import { transferAsset } from "../../tools/metaplex/core/instructions.ts";
import type { CoreItem } from "../../tools/metaplex/core/layouts.ts";
import { transferProgrammable } from "../../tools/metaplex/instructions.ts";
import { type ProgrammableNft, TOKEN_RECORD_BYTES } from "../../tools/metaplex/programmable.ts";
import { assertCanPayRent } from "../../tools/system/sol-transfer.ts";
import { tokenAccountRent } from "../../tools/token/open-token-account.ts";
import { assertCanHold, type Recipient } from "../../tools/token/recipients.ts";
import { associatedAddress } from "../../tools/token/token-accounts.ts";
import type { Token } from "../../tools/token/tokens.ts";

export interface Order {
  wallet: string;
  to: Omit<Recipient, "account">;
  amount: Amount;
  memo?: string;
}

export interface Payment {
  step: Step;
  amount: string;
  received: string;
  label: string;
  warnings: string[];
  concerns?: string[];
}

function oneOf(
  token: string,
  { to, memo }: Order,
  send: Step["instructions"][number],
  lamports: bigint,
): Omit<Payment, "label" | "warnings"> {
  const intent = { spends: { [token]: 1n, [SOL]: lamports }, recipients: [to.address] };
  const payments = [{ to: to.address, token, amount: "1" }];
  return { step: { instructions: [...memoInstructions(memo), send], intent, payments }, amount: "1", received: "1" };
}

/** The NFT's rent goes with it, since its next owner can burn it for that. */
export async function sendCoreNft(chain: Chain, item: CoreItem, order: Order): Promise<Payment> {
  const { wallet, to, amount } = order;
  const asset = heldAsset(wallet, item, amount);
  const [[account = null], concerns] = await Promise.all([
    getAccounts(chain, [to.address]),
    concernsOver(chain, asset),
  ]);
  assertCanHold({ ...to, account });
  const others = wordOthers(asset, "sharedWith");
  return {
    ...oneOf(asset.address, order, transferAsset(wallet, asset, to.address), refundOf(asset.account)),
    label: `Core NFT ${quoteStranger(asset.name)} (${asset.address})`,
    warnings: others ? [`Whoever holds this NFT, ${others}.`] : [],
    concerns,
  };
}

export async function sendProgrammableNft(
  chain: Chain,
  token: Token,
  { held, metadata }: ProgrammableNft,
  order: Order,
): Promise<Payment> {
  const { wallet, to, amount } = order;
  assertWhole(amount);
  const [[own, account = null, destination], accountRent, recordRent, rentMinimum] = await Promise.all([
    getAccounts(chain, [wallet, to.address, associatedAddress(to.address, token.address, token.program)]),
    tokenAccountRent(chain, token),
    chain.rent(TOKEN_RECORD_BYTES),
    chain.rent(0),
  ]);
  assertCanHold({ ...to, account });
  const rent = recordRent + (destination?.data.length ? 0n : accountRent);
  assertCanPayRent(own?.lamports ?? 0n, rent, rentMinimum);
  const { step, ...amounts } = oneOf(token.address, order, transferProgrammable(held, metadata, to.address), rent);
  const label = `programmable NFT ${quoteStranger(metadata.name)} (${token.address})`;
  return { ...amounts, step: { ...step, upFront: rent }, label, warnings: [] };
}
