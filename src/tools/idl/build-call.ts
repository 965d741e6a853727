import { createHash } from "node:crypto";
import { type AccountMeta, Keypair, PublicKey, TransactionInstruction } from "@solana/web3.js";
import { z } from "zod";
import { deriveAddress } from "../../chain/derive-address.ts";
import { isAddress } from "../../core/address.ts";
import { byName, encode, misfit } from "./encode.ts";
import { type AccountSlot, budget, findNamed, type Idl, type IdlInstruction, type Source } from "./model.ts";

const MOST_ACCOUNTS = 64;
const [MOST_SEEDS, LONGEST_SEED] = [15, 32];
const extraAccounts = z.array(
  z.strictObject({ address: z.string().refine(isAddress), writable: z.boolean().optional() }),
);

export interface Call {
  program: string;
  wallet: string;
  /** By name: an address, `wallet`, `new` or null. `remaining` lists any that the IDL does not. */
  accounts: Record<string, unknown>;
  args: Record<string, unknown>;
  /** New accounts' keys follow from it, so that a call which is rebuilt after approval is the same. */
  seed: string;
}

export interface BuiltCall {
  instruction: TransactionInstruction;
  signers: Keypair[];
  accounts: { name: string; address: string }[];
}

export function buildCall(idl: Idl, { fields, accounts: slots, omitsOptional }: IdlInstruction, call: Call): BuiltCall {
  const { program, wallet } = call;
  const { remaining = [], ...named } = call.accounts;
  if (slots.length > MOST_ACCOUNTS) misfit("accounts", "are too many for one transaction");
  const data = Buffer.from(encode(idl, { kind: "struct", fields }, call.args, "args"));
  const [given, args] = [byName(slots, named, "accounts"), byName(fields, call.args, "args")];
  const [found, signers, spend] = [new Map<AccountSlot, string | undefined>(), [] as Keypair[], budget(50_000)];

  function resolve(source: Source | undefined, path: string): unknown {
    switch (source?.from) {
      case "value":
        return source.value;
      case "wallet":
        return wallet;
      case "program":
        return program;
      case "account": {
        const slot = findNamed(slots, source.name);
        return slot && addressOf(slot);
      }
      case "argument": {
        const field = findNamed(fields, source.name);
        return field && (args.get(field) ?? field.fallback);
      }
      case "seeds": {
        const owner = String(source.program ? resolve(source.program, path) : program);
        const values = source.seeds.slice(0, MOST_SEEDS + 1).map((seed) => resolve(seed.source, path));
        if (values.includes(undefined) || values.length > MOST_SEEDS || !isAddress(owner)) return undefined;
        const seeds = source.seeds.map(({ type }, index) =>
          encode(idl, type, values[index], `${path} (a seed)`, spend),
        );
        return seeds.some(({ length }) => length > LONGEST_SEED) ? undefined : deriveAddress(owner, seeds);
      }
      default:
        return undefined;
    }
  }

  function newKey({ name }: AccountSlot): string {
    const key = Keypair.fromSeed(createHash("sha256").update(`${call.seed} ${name}`).digest());
    signers.push(key);
    return key.publicKey.toBase58();
  }

  /** Undefined for an optional account that is left out, and for one that its own seeds lead back to. */
  function addressOf(slot: AccountSlot): string | undefined {
    if (found.has(slot)) return found.get(slot);
    found.set(slot, undefined);
    const [path, value] = [`accounts.${slot.name}`, given.get(slot)];
    if (slot.isOptional && (value ?? null) === null) return undefined;
    if (value === "new" && !slot.isSigner) misfit(path, "does not sign, so it cannot be new");
    const written = value === "new" ? newKey(slot) : value === "wallet" ? wallet : value;
    const address =
      written ?? resolve(slot.source, path) ?? (slot.isSigner === true ? wallet : misfit(path, "is missing"));
    if (typeof address !== "string" || !isAddress(address)) misfit(path, 'must be an address, "wallet" or "new"');
    found.set(slot, address);
    return address;
  }

  const resolved = slots.map((slot) => ({ slot, address: addressOf(slot) }));
  const own = [wallet, ...signers.map(({ publicKey }) => publicKey.toBase58())];
  const keys = resolved.flatMap(({ slot, address }): AccountMeta[] => {
    if (!address) return omitsOptional ? [] : [{ pubkey: new PublicKey(program), isSigner: false, isWritable: false }];
    if (slot.isSigner === true && !own.includes(address))
      misfit(`accounts.${slot.name}`, "must sign, and only this wallet or a new account can");
    return [
      {
        pubkey: new PublicKey(address),
        isSigner: !!slot.isSigner && own.includes(address),
        isWritable: slot.isWritable,
      },
    ];
  });
  const extra =
    extraAccounts.safeParse(remaining).data ?? misfit("accounts.remaining", "must be a list of {address, writable}");
  keys.push(
    ...extra.map(({ address, writable = false }) => ({
      pubkey: new PublicKey(address),
      isSigner: false,
      isWritable: writable,
    })),
  );
  return {
    instruction: new TransactionInstruction({ programId: new PublicKey(program), keys, data }),
    signers,
    accounts: resolved.flatMap(({ slot, address }) => (address ? { name: slot.name, address } : [])),
  };
}
