import * as client from "@solana-program/stake";
import { StakeAuthorize, StakeInstruction } from "@solana-program/stake";
import type { Instruction } from "../../chain/history/decode-transaction.ts";
import { fieldsOf, toKitInstruction } from "../../chain/layouts.ts";
import type { OwnerEvent } from "../../chain/protocol.ts";
import { OPTIONAL_ACCOUNTS } from "./decode-instruction.ts";

const handover = (role: StakeAuthorize, event: OwnerEvent): OwnerEvent | undefined =>
  role === StakeAuthorize.Withdrawer ? event : undefined;

/** A stake account's owner is its withdrawer. */
export function ownerEvent(instruction: Instruction): OwnerEvent | undefined {
  const accounts = instruction.accounts.filter((account) => !OPTIONAL_ACCOUNTS.includes(account));
  const given = toKitInstruction({ ...instruction, accounts });
  const [account = "", second] = accounts;
  switch (client.identifyStakeInstruction(given)) {
    case StakeInstruction.Initialize:
      return { account, to: client.parseInitializeInstruction(given).data.arg0.withdrawer };
    case StakeInstruction.InitializeChecked:
      return { account, to: fieldsOf(client.parseInitializeCheckedInstruction(given)).withdrawAuthority };
    case StakeInstruction.Authorize: {
      const { authority: from, arg0: to, arg1: role } = fieldsOf(client.parseAuthorizeInstruction(given));
      return handover(role, { account, from, to });
    }
    case StakeInstruction.AuthorizeChecked: {
      const fields = fieldsOf(client.parseAuthorizeCheckedInstruction(given));
      return handover(fields.stakeAuthorize, { account, from: fields.authority, to: fields.newAuthority });
    }
    // The former withdrawer is an address made from a seed, which is no wallet.
    case StakeInstruction.AuthorizeWithSeed: {
      const { data } = client.parseAuthorizeWithSeedInstruction(given);
      return handover(data.stakeAuthorize, { account, to: data.newAuthorizedPubkey });
    }
    case StakeInstruction.AuthorizeCheckedWithSeed: {
      const fields = fieldsOf(client.parseAuthorizeCheckedWithSeedInstruction(given));
      return handover(fields.stakeAuthorize, { account, to: fields.newAuthority });
    }
    case StakeInstruction.Withdraw: {
      const { withdrawAuthority } = fieldsOf(client.parseWithdrawInstruction(given));
      return { account, from: withdrawAuthority, to: withdrawAuthority };
    }
    case StakeInstruction.Split:
    case StakeInstruction.Merge:
      return { account, twin: second };
    default:
      return undefined;
  }
}
