import { z } from "zod";
import { isAddress, isSignature } from "../../core/address.ts";
import { U64_MAX } from "../../core/amounts.ts";
import type { Bank } from "../bank.ts";
import { INVALID_PARAMS, RpcFailure } from "../failure.ts";

export interface Method {
  /** Whether it needs the database's write lock. */
  writes?: boolean;
  run(bank: Bank, params: unknown[]): unknown;
}

export const address = z.string().refine(isAddress, "not a base58 string of 32 bytes");
export const signature = z.string().refine(isSignature, "not a base58 string of 64 bytes");
export const u64 = z.bigint().min(0n).max(U64_MAX);
export const count = u64.transform(Number);

/** A trailing configuration object, which may be left out or null. Unknown keys are ignored, as by Agave. */
export function config<Shape extends z.ZodRawShape>(shape: Shape): z.ZodType<z.output<z.ZodObject<Shape>>> {
  return z.preprocess((value) => value ?? {}, z.object(shape));
}

/** A method whose positional parameters are checked against these schemas. */
export function method<const Schemas extends readonly z.ZodType[]>(
  schemas: Schemas,
  run: (bank: Bank, ...params: { -readonly [Index in keyof Schemas]: z.output<Schemas[Index]> }) => unknown,
): Method {
  return {
    run(bank, params) {
      const parsed = schemas.map((schema, index) => {
        const { data, error } = schema.safeParse(params[index]);
        const issue = error?.issues[0];
        if (!issue) return data;
        throw new RpcFailure(INVALID_PARAMS, `Invalid param ${[index, ...issue.path].join(".")}: ${issue.message}`);
      });
      return (run as (bank: Bank, ...params: unknown[]) => unknown)(bank, ...parsed);
    },
  };
}

export function withContext(bank: Bank, value: unknown): object {
  return { context: { slot: bank.now.slot }, value };
}
