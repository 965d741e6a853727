// Stands in for the native addon of the same name, which @solana/spl-token would otherwise load.
export const toBigIntBE = (bytes) => BigInt(`0x0${Buffer.from(bytes).toString("hex")}`);
export const toBigIntLE = (bytes) => toBigIntBE(Buffer.from(bytes).reverse());

export function toBufferBE(value, width) {
  if (value < 0n || value >> BigInt(width * 8)) throw new RangeError(`${value} does not fit in ${width} bytes`);
  return Buffer.from(value.toString(16).padStart(width * 2, "0"), "hex");
}
export const toBufferLE = (value, width) => toBufferBE(value, width).reverse();
