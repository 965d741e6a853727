import { TokenInstruction } from "@solana/spl-token";
import { addressAt } from "../../chain/derive-address.ts";
import type { Instruction } from "../../chain/history/decode-transaction.ts";
import { type Scene, type Step, transferStep } from "../../chain/history/step.ts";
import { U64_MAX } from "../../core/amounts.ts";
import { SYSTEM_PROGRAM } from "../../core/programs.ts";

const AUTHORITIES = ["mint authority", "freeze authority", "ownership", "close authority"];

/** The first bytes of the metadata and group interfaces' eight-byte tags. */
const NAME_TOKEN = 210;
const UPDATE_FIELD = 221;
const UPDATE_AUTHORITY = 215;
const START_GROUP = 121;
const JOIN_GROUP = 152;

/** Instructions that only prepare a new mint or account. */
const PREPARING: number[] = [
  TokenInstruction.SyncNative,
  TokenInstruction.InitializeImmutableOwner,
  TokenInstruction.InitializeMintCloseAuthority,
  TokenInstruction.InitializeNonTransferableMint,
  TokenInstruction.InitializePermanentDelegate,
  TokenInstruction.Reallocate,
  NAME_TOKEN,
  START_GROUP,
];

/** Extensions whose instruction 0 prepares a new mint. */
const EXTENSIONS: number[] = [
  TokenInstruction.TransferFeeExtension,
  TokenInstruction.DefaultAccountStateExtension,
  TokenInstruction.InterestBearingMintExtension,
  TokenInstruction.TransferHookExtension,
  TokenInstruction.MetadataPointerExtension,
  TokenInstruction.GroupPointerExtension,
  TokenInstruction.GroupMemberPointerExtension,
  TokenInstruction.ScaledUiAmountExtension,
  TokenInstruction.PausableExtension,
];

function handOver(actor: string, power: string, account: string, heir: string | undefined): Step {
  const object = `the ${power} of ${account} ${heir ? `to ${heir}` : "for good"}`;
  return { actor, verb: heir ? "give" : "give up", object, weight: "power" };
}

function movingStep({ accounts, data }: Instruction, scene: Scene): Step | undefined {
  const [first = "", second = "", third = "", fourth = ""] = accounts;
  const ownerOf = (account: string): string => scene.holdings.get(account)?.owner ?? account;
  const send = (destination: string, token: string, actor: string, offset: number): Step =>
    transferStep(
      { from: ownerOf(first), to: ownerOf(destination), token, units: data.readBigUInt64LE(offset) },
      scene,
      actor,
    );
  const tokens = (mint: string): string => scene.words.phrase(data.readBigUInt64LE(1), mint);
  switch (data[0]) {
    case TokenInstruction.Transfer:
      return send(second, (scene.holdings.get(first) ?? scene.holdings.get(second))?.mint ?? "a token", third, 1);
    case TokenInstruction.TransferChecked:
      return send(third, second, fourth, 1);
    case TokenInstruction.TransferFeeExtension:
      return data[1] === 1 ? send(third, second, fourth, 2) : undefined;
    case TokenInstruction.MintTo:
    case TokenInstruction.MintToChecked:
      return { actor: third, verb: "mint", object: `${tokens(first)} to ${ownerOf(second)}` };
    case TokenInstruction.Burn:
    case TokenInstruction.BurnChecked: {
      const whose = ownerOf(first) === third ? "" : ` held by ${ownerOf(first)}`;
      return { actor: third, verb: "burn", object: `${tokens(second)}${whose}` };
    }
    case TokenInstruction.CloseAccount: {
      const rest = second === third ? "" : `, paying the SOL inside to ${second}`;
      const [object, plural] = [`token account ${first}${rest}`, `token accounts${rest}`];
      return { actor: third, verb: "close", object, plural, sweep: { from: first, to: second } };
    }
    default:
      return undefined;
  }
}

function controllingStep({ accounts, data }: Instruction, scene: Scene): Step | undefined {
  const [first = "", second = "", third = "", fourth = ""] = accounts;
  const allow = (delegate: string, actor: string): Step => {
    const [units, mint] = [data.readBigUInt64LE(1), scene.holdings.get(first)?.mint ?? "a token"];
    const allowance = units === U64_MAX ? `any amount of ${mint}` : scene.words.phrase(units, mint);
    return { actor, verb: "allow", object: `${delegate} to spend ${allowance}`, weight: "power" };
  };
  switch (data[0]) {
    case TokenInstruction.Approve:
      return allow(second, third);
    case TokenInstruction.ApproveChecked:
      return allow(third, fourth);
    case TokenInstruction.Revoke:
      return { actor: second, verb: "revoke", object: `the delegate of token account ${first}` };
    case TokenInstruction.SetAuthority: {
      const power = AUTHORITIES[data.readUInt8(1)] ?? "extension authority";
      return handOver(second, power, first, data[2] ? addressAt(data, 3) : undefined);
    }
    case UPDATE_AUTHORITY: {
      const heir = addressAt(data, 8);
      return handOver(second, "metadata authority", first, heir === SYSTEM_PROGRAM ? undefined : heir);
    }
    case TokenInstruction.FreezeAccount:
      return { actor: third, verb: "freeze", object: `token account ${first}`, plural: "token accounts" };
    case TokenInstruction.ThawAccount:
      return { actor: third, verb: "thaw", object: `token account ${first}`, plural: "token accounts" };
    case UPDATE_FIELD:
      return { actor: second, verb: "update", object: `the metadata of ${first}` };
    case JOIN_GROUP:
      return { actor: third, verb: "add", object: `${second} to collection ${fourth}` };
    default:
      return undefined;
  }
}

/** The owner that an instruction gives a new token account, if it opens one. */
export function openedFor({ accounts, data }: Instruction): string | undefined {
  if (data[0] === TokenInstruction.InitializeAccount) return accounts[2];
  const inData = data[0] === TokenInstruction.InitializeAccount2 || data[0] === TokenInstruction.InitializeAccount3;
  return inData && data.length >= 33 ? addressAt(data, 1) : undefined;
}

function creatingStep(instruction: Instruction, { payer: actor }: Scene): Step | undefined {
  const { accounts, data } = instruction;
  const tag = data.readUInt8(0);
  if (tag === TokenInstruction.InitializeMint || tag === TokenInstruction.InitializeMint2)
    return { actor, verb: "create", object: `token ${accounts[0]}` };
  const owner = openedFor(instruction);
  if (owner) return { actor, verb: "open", object: `a token account for ${owner}`, weight: "setup" };
  const prepares = PREPARING.includes(tag) || (EXTENSIONS.includes(tag) && data[1] === 0);
  return prepares ? { actor, verb: "prepare", object: `account ${accounts[0]}`, weight: "setup" } : undefined;
}

/** An instruction of either token program. */
export function tokenStep(instruction: Instruction, scene: Scene): Step | undefined {
  return movingStep(instruction, scene) ?? controllingStep(instruction, scene) ?? creatingStep(instruction, scene);
}
