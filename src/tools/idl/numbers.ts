import {
  type Codec,
  Endian,
  getF32Codec,
  getF64Codec,
  getI8Codec,
  getI16Codec,
  getI32Codec,
  getI64Codec,
  getI128Codec,
  getShortU16Codec,
  getU8Codec,
  getU16Codec,
  getU32Codec,
  getU64Codec,
  getU128Codec,
} from "@solana/kit";
import type { NumberType } from "./model.ts";

type NumberCodec = Codec<number | bigint, number | bigint>;

const CODECS: Record<string, (config: { endian: Endian }) => NumberCodec> = {
  u8: getU8Codec,
  u16: getU16Codec,
  u32: getU32Codec,
  u64: getU64Codec,
  u128: getU128Codec,
  i8: getI8Codec,
  i16: getI16Codec,
  i32: getI32Codec,
  i64: getI64Codec,
  i128: getI128Codec,
  f32: getF32Codec,
  f64: getF64Codec,
};

export const codecOf = ({ format, isBigEndian }: NumberType): NumberCodec =>
  (CODECS[format] ?? getShortU16Codec)({ endian: isBigEndian ? Endian.Big : Endian.Little });

/** The least and the most of a type of whole numbers. */
export function rangeOf({ format }: NumberType): [bigint, bigint] {
  const bits = BigInt(format.replace(/\D/g, ""));
  return format.startsWith("i") ? [-(2n ** (bits - 1n)), 2n ** (bits - 1n) - 1n] : [0n, 2n ** bits - 1n];
}
