// Stands in for the early @solana/codecs that web3.js and the SPL Token packages pin, which brings more copies of its errors.
export * from "@solana/kit";
export { getDiscriminatedUnionCodec as getDataEnumCodec } from "@solana/kit";
