import {
  ACCOUNT_SIZE,
  ACCOUNT_TYPE_SIZE,
  ExtensionType,
  LENGTH_SIZE,
  MULTISIG_SIZE,
  TYPE_SIZE,
} from "@solana/spl-token";

// Token-2022 pads an account that would be the size of a multisig. @solana/spl-token's getExtensionTypes throws
// on that padding, and its getNewAccountLenForExtensionLen leaves it out.

const HEADER_SIZE = TYPE_SIZE + LENGTH_SIZE;

/** The length of each extension's data, by type. */
export function extensionSizes(tlvData: Buffer): Map<ExtensionType, number> {
  const sizes = new Map<ExtensionType, number>();
  for (let offset = 0; offset + HEADER_SIZE <= tlvData.length; ) {
    const [type, size] = [tlvData.readUInt16LE(offset), tlvData.readUInt16LE(offset + TYPE_SIZE)];
    if (type === ExtensionType.Uninitialized) break;
    sizes.set(type, size);
    offset += HEADER_SIZE + size;
  }
  return sizes;
}

/** The size of an account that holds these extensions. */
export function sizeWith(extensions: Map<ExtensionType, number>): number {
  const size = [...extensions.values()].reduce(
    (total, each) => total + HEADER_SIZE + each,
    ACCOUNT_SIZE + ACCOUNT_TYPE_SIZE,
  );
  return size === MULTISIG_SIZE ? size + TYPE_SIZE : size;
}
