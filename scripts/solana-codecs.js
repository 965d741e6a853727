// Stands in for the early @solana/codecs that the SPL Token packages pin, which brings two more copies of its errors.
export * from "@solana/kit";
export { getDiscriminatedUnionCodec as getDataEnumCodec } from "@solana/kit";
