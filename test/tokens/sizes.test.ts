import { ExtensionType, getMintLen } from "@solana/spl-token";
import fc from "fast-check";
import { expect, test } from "vitest";
import { extensionSizes, sizeWith } from "../../src/tools/token/extensions.ts";

const entry = (type, size) => Buffer.concat([Buffer.from(Uint16Array.of(type, size).buffer), Buffer.alloc(size, 7)]);

test("a mint's extensions and size are read whatever its metadata's length and padding", () => {
  const property = fc.property(fc.integer({ min: 80, max: 600 }), fc.nat(8), (length, padding) => {
    const entries = [entry(ExtensionType.MetadataPointer, 64), entry(ExtensionType.TokenMetadata, length)];
    const sizes = extensionSizes(Buffer.concat([...entries, Buffer.alloc(padding)]));
    expect([...sizes.values()]).toEqual([64, length]);
    expect(sizeWith(sizes)).toBe(
      getMintLen([ExtensionType.MetadataPointer], { [ExtensionType.TokenMetadata]: length }),
    );
  });
  // 117 bytes of metadata would make the mint the size of a multisig.
  fc.assert(property, { seed: 1, examples: [[117, 2]] });
});
