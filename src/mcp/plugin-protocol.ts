import { z } from "zod";
import type { Asset, DecodedAccount } from "../chain/decoded-account.ts";
import { type DecodedInstruction, INSTRUCTION_KINDS } from "../chain/decoded-instruction.ts";
import type { Position, Protocol } from "../chain/protocol.ts";
import { isAddress } from "../core/address.ts";
import { PurserError } from "../core/errors.ts";
import { SOL } from "../core/known-tokens.ts";

// Plugins are plain JavaScript. The accounting rests on what a protocol says, so a misspelt field must not be passed over.

/** A field that is added to a type must be added to its form. */
type FormOf<T> = Record<keyof T, z.ZodType>;

const handler = z.custom((value) => typeof value === "function", "must be a function").optional();
const address = z.string().refine(isAddress, "must be a base58 address");
const token = z.string().refine((text) => text === SOL || isAddress(text), "must be SOL or a base58 address");
const units = z.bigint().nonnegative();
const text = z.string().min(1);

export const protocolForm = z.strictObject({
  name: text,
  programs: z.array(address).min(1),
  programNames: z.record(address, text).optional(),
  isExchange: z.boolean().optional(),
  decodeInstruction: handler,
  decodeAccount: handler,
  describeAccount: handler,
  errors: z
    .record(address, z.record(z.string(), z.strictObject({ reason: text, lacksFunds: z.boolean().optional() })))
    .optional(),
  positions: handler,
} satisfies FormOf<Omit<Protocol, "allowances" | "controlledBy" | "ownerEvent" | "positionEvent">>);

const instructionForm = z.strictObject({
  kind: z.enum(INSTRUCTION_KINDS),
  actor: z.string(),
  verb: text,
  past: text.optional(),
  object: text,
  plural: text.optional(),
  transfer: z.strictObject({ from: address, to: address, token, units }).optional(),
  subject: address.optional(),
  sweep: z.strictObject({ from: address, to: address }).optional(),
  opens: z.strictObject({ account: address, owner: address, mint: address }).optional(),
  topsUp: z.strictObject({ account: address, owner: address, payer: address }).optional(),
  spendsFrom: address.optional(),
  cosigners: z.array(address).optional(),
} satisfies FormOf<DecodedInstruction>);

const assetForm = z.strictObject({
  token,
  units,
  owner: address,
  sharedWith: z.array(address).optional(),
  delegates: z.array(address).optional(),
  lock: text.optional(),
  claim: text.optional(),
} satisfies FormOf<Asset>);

const accountForm = z.strictObject({
  authorities: z.record(text, address),
  assets: z
    .array(assetForm)
    .refine(
      (assets) => new Set(assets.map(({ token, claim }) => `${token} ${claim}`)).size === assets.length,
      "two assets of one token need different claims",
    ),
  holder: address.optional(),
  isClosed: z.boolean().optional(),
  governor: address.optional(),
  lockup: text.optional(),
  allowance: z.strictObject({ delegate: address, units }).optional(),
} satisfies FormOf<DecodedAccount>);

const positionForm = z.strictObject({
  kind: text,
  address,
  holdings: z.array(z.strictObject({ token, units })),
  isLocked: z.boolean().optional(),
  receipt: address.optional(),
  notCounted: text.optional(),
} satisfies FormOf<Position>);

/** The same protocol, with each answer checked. A faulty instruction is then unknown, and a faulty account an error. */
export function withCheckedAnswers(protocol: Protocol): Protocol {
  const checked = <T>(form: z.ZodType<T>, answer: unknown): T => {
    const { data, error } = form.safeParse(answer);
    const [issue] = error?.issues ?? [];
    if (!issue) return data as T;
    const problem = `The protocol ${protocol.name} gives something unusable at ${issue.path.join(".") || "its top level"}: ${issue.message}.`;
    throw new PurserError("INTERNAL", problem, "Mend its plugin; docs/adding-a-protocol.md has the form.");
  };
  const { decodeInstruction, decodeAccount, positions } = protocol;
  return {
    ...protocol,
    decodeInstruction:
      decodeInstruction &&
      ((...given) => checked(instructionForm.optional(), decodeInstruction.apply(protocol, given))),
    decodeAccount:
      decodeAccount && ((account) => checked(accountForm.optional(), decodeAccount.call(protocol, account))),
    positions:
      positions && (async (...given) => checked(z.array(positionForm), await positions.apply(protocol, given))),
  };
}
