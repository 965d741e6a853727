import { addCodecSizePrefix, type Codec, getU32Codec, getUtf8Codec } from "@solana/kit";

/** Text after its length. Token Metadata pads it with zeros, which the decoder drops. */
export const TEXT: Codec<string> = addCodecSizePrefix(getUtf8Codec(), getU32Codec());
