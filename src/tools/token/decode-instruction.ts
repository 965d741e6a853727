import { type Address, type Option, unwrapOption } from "@solana/kit";
import * as client from "@solana-program/token-2022";
import { AssociatedTokenInstruction, AuthorityType, Token2022Instruction as Tag } from "@solana-program/token-2022";
import { type DecodedInstruction, decodedTransfer, type Scene } from "../../chain/decoded-instruction.ts";
import type { Instruction } from "../../chain/history/decode-transaction.ts";
import { fieldsOf, type KitInstruction, toKitInstruction } from "../../chain/layouts.ts";
import { U64_MAX } from "../../core/amounts.ts";
import { ASSOCIATED_TOKEN_PROGRAM } from "../../core/programs.ts";

// Token-2022's instructions include all of the Token program's. A checked form only adds to the end of the plain one,
// except for transfers and approvals, which gain an account.

type Decoder = (tag: Tag, given: KitInstruction, scene: Scene) => DecodedInstruction | undefined;

const POWERS: Partial<Record<AuthorityType, string>> = {
  [AuthorityType.MintTokens]: "mint authority",
  [AuthorityType.FreezeAccount]: "freeze authority",
  [AuthorityType.AccountOwner]: "ownership",
  [AuthorityType.CloseAccount]: "close authority",
};

/** Instructions that only prepare a mint or an account, or bring its books up to date. */
const PREPARING = [
  Tag.SyncNative,
  Tag.HarvestWithheldTokensToMint,
  Tag.InitializeImmutableOwner,
  Tag.InitializeMintCloseAuthority,
  Tag.InitializeNonTransferableMint,
  Tag.InitializePermanentDelegate,
  Tag.InitializeTransferFeeConfig,
  Tag.InitializeDefaultAccountState,
  Tag.InitializeInterestBearingMint,
  Tag.InitializeTransferHook,
  Tag.InitializeMetadataPointer,
  Tag.InitializeGroupPointer,
  Tag.InitializeGroupMemberPointer,
  Tag.InitializeScaledUiAmountMint,
  Tag.InitializePausableConfig,
];

function handOver(actor: string, power: string, account: string, to: Option<Address>): DecodedInstruction {
  const heir = unwrapOption(to);
  const object = `the ${power} of ${account} ${heir ? `to ${heir}` : "for good"}`;
  return { kind: "handover", actor, verb: heir ? "give" : "give up", object };
}

function opening(
  actor: string,
  { account, owner, mint }: Record<"account" | "owner" | "mint", string>,
): DecodedInstruction {
  const object = `a token account for ${owner}`;
  return { kind: "setup", actor, verb: "open", object, opens: { account, owner, mint } };
}

const moving: Decoder = (tag, given, scene) => {
  const { holdings, words } = scene;
  const ownerOf = (account: string): string => holdings.get(account)?.owner ?? account;
  const send = (sent: { source: string; destination: string; authority: string; amount: bigint; mint?: string }) => {
    const { source, destination, amount: units } = sent;
    const token = sent.mint ?? (holdings.get(source) ?? holdings.get(destination))?.mint ?? "a token";
    return decodedTransfer({ from: ownerOf(source), to: ownerOf(destination), token, units }, scene, sent.authority);
  };
  switch (tag) {
    case Tag.Transfer:
      return send(fieldsOf(client.parseTransferInstruction(given)));
    case Tag.TransferChecked:
      return send(fieldsOf(client.parseTransferCheckedInstruction(given)));
    case Tag.TransferCheckedWithFee:
      return send(fieldsOf(client.parseTransferCheckedWithFeeInstruction(given)));
    case Tag.MintTo:
    case Tag.MintToChecked: {
      const { mint, token, mintAuthority: actor, amount } = fieldsOf(client.parseMintToInstruction(given));
      return { kind: "move", actor, verb: "mint", object: `${words.phrase(amount, mint)} to ${ownerOf(token)}` };
    }
    case Tag.Burn:
    case Tag.BurnChecked: {
      const { account, mint, authority: actor, amount } = fieldsOf(client.parseBurnInstruction(given));
      const whose = ownerOf(account) === actor ? "" : ` held by ${ownerOf(account)}`;
      return { kind: "move", actor, verb: "burn", object: `${words.phrase(amount, mint)}${whose}` };
    }
    case Tag.CloseAccount: {
      const { account: from, destination: to, owner: actor } = fieldsOf(client.parseCloseAccountInstruction(given));
      const rest = to === actor ? "" : `, paying the SOL inside to ${to}`;
      const [object, plural] = [`token account ${from}${rest}`, `token accounts${rest}`];
      return { kind: "move", actor, verb: "close", object, plural, sweep: { from, to } };
    }
    default:
      return undefined;
  }
};

const handing: Decoder = (tag, given, { holdings, words }) => {
  switch (tag) {
    case Tag.Approve:
    case Tag.ApproveChecked: {
      const { source, delegate, owner, amount } =
        tag === Tag.Approve
          ? fieldsOf(client.parseApproveInstruction(given))
          : fieldsOf(client.parseApproveCheckedInstruction(given));
      const mint = holdings.get(source)?.mint ?? "a token";
      const allowance = amount === U64_MAX ? `any amount of ${mint}` : words.phrase(amount, mint);
      return { kind: "handover", actor: owner, verb: "allow", object: `${delegate} to spend ${allowance}` };
    }
    case Tag.Revoke: {
      const { source, owner } = fieldsOf(client.parseRevokeInstruction(given));
      return { kind: "move", actor: owner, verb: "revoke", object: `the delegate of token account ${source}` };
    }
    case Tag.SetAuthority: {
      const { owned, owner, authorityType, newAuthority } = fieldsOf(client.parseSetAuthorityInstruction(given));
      return handOver(owner, POWERS[authorityType] ?? "extension authority", owned, newAuthority);
    }
    case Tag.UpdateTokenMetadataUpdateAuthority: {
      const fields = fieldsOf(client.parseUpdateTokenMetadataUpdateAuthorityInstruction(given));
      return handOver(fields.updateAuthority, "metadata authority", fields.metadata, fields.newUpdateAuthority);
    }
    case Tag.UpdateTokenGroupUpdateAuthority: {
      const fields = fieldsOf(client.parseUpdateTokenGroupUpdateAuthorityInstruction(given));
      return handOver(fields.updateAuthority, "collection authority", fields.group, fields.newUpdateAuthority);
    }
    default:
      return undefined;
  }
};

const governing: Decoder = (tag, given) => {
  const kind = "governance";
  switch (tag) {
    case Tag.FreezeAccount:
    case Tag.ThawAccount: {
      const { account, owner: actor } = fieldsOf(client.parseFreezeAccountInstruction(given));
      const verb = tag === Tag.FreezeAccount ? "freeze" : "thaw";
      return { kind, actor, verb, object: `token account ${account}`, plural: "token accounts" };
    }
    case Tag.UpdateTokenMetadataField:
    case Tag.RemoveTokenMetadataKey: {
      const { metadata, updateAuthority: actor } =
        tag === Tag.UpdateTokenMetadataField
          ? fieldsOf(client.parseUpdateTokenMetadataFieldInstruction(given))
          : fieldsOf(client.parseRemoveTokenMetadataKeyInstruction(given));
      return { kind, actor, verb: "update", object: `the metadata of ${metadata}` };
    }
    case Tag.InitializeTokenGroupMember: {
      const fields = fieldsOf(client.parseInitializeTokenGroupMemberInstruction(given));
      const object = `${fields.memberMint} to collection ${fields.group}`;
      return { kind, actor: fields.memberMintAuthority, verb: "add", object };
    }
    default:
      return undefined;
  }
};

const creating: Decoder = (tag, given, { payer: actor }) => {
  if (tag === Tag.InitializeAccount) return opening(actor, fieldsOf(client.parseInitializeAccountInstruction(given)));
  if (tag === Tag.InitializeAccount2 || tag === Tag.InitializeAccount3)
    return opening(actor, fieldsOf(client.parseInitializeAccount3Instruction(given)));
  if (tag === Tag.Reallocate) {
    const { token: account, owner, payer } = fieldsOf(client.parseReallocateInstruction(given));
    return { kind: "setup", actor, verb: "prepare", object: `account ${account}`, topsUp: { account, owner, payer } };
  }
  const created = given.accounts[0]?.address;
  if (!created) return undefined;
  if (tag === Tag.InitializeMint || tag === Tag.InitializeMint2)
    return { kind: "move", actor, verb: "create", object: `token ${created}` };
  // Unlike the rest, these also run on a mint that is in use, on its mint authority's signature.
  if (tag === Tag.InitializeTokenMetadata || tag === Tag.InitializeTokenGroup) {
    const part = tag === Tag.InitializeTokenGroup ? "collection" : "metadata";
    return { kind: "setup", actor, verb: "create", object: `the ${part} of ${created}`, subject: created };
  }
  return PREPARING.includes(tag) ? { kind: "setup", actor, verb: "prepare", object: `account ${created}` } : undefined;
};

function decodeAssociated(given: KitInstruction): DecodedInstruction | undefined {
  // The program takes no data at all for its first instruction.
  const whole = { ...given, data: given.data.length > 0 ? given.data : Uint8Array.of(0) };
  const tag = client.identifyAssociatedTokenInstruction(whole);
  if (tag === AssociatedTokenInstruction.RecoverNestedAssociatedToken) return undefined;
  const { payer, ata, owner, mint } = fieldsOf(client.parseCreateAssociatedTokenInstruction(whole));
  return {
    ...opening(payer, { account: ata, owner, mint }),
    plural: "token accounts",
    topsUp: { account: ata, owner, payer },
  };
}

export function decodeInstruction(instruction: Instruction, scene: Scene): DecodedInstruction | undefined {
  const given = toKitInstruction(instruction);
  if (instruction.program === ASSOCIATED_TOKEN_PROGRAM) return decodeAssociated(given);
  const args = [client.identifyToken2022Instruction(given), given, scene] as const;
  const decoded = moving(...args) ?? handing(...args) ?? governing(...args) ?? creating(...args);
  const { accounts } = instruction;
  if (!decoded || !accounts.includes(decoded.actor)) return decoded;
  // Any authority may be a multisig, whose signers follow it.
  return { ...decoded, cosigners: accounts.slice(accounts.indexOf(decoded.actor) + 1) };
}
