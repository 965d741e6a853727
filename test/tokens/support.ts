import { ExtensionType, getExtensionData, unpackAccount, unpackMint } from "@solana/spl-token";
import { unpack } from "@solana/spl-token-metadata";
import { PublicKey } from "@solana/web3.js";
import { newAddress } from "../support/nodes.ts";

async function read(node, address, decode) {
  const account = await node.account(address);
  return account && decode(new PublicKey(address), account, account.owner);
}

export const readMint = (node, address) => read(node, address, unpackMint);
export const readTokenAccount = (node, address) => read(node, address, unpackAccount);

export async function readMetadata(node, address) {
  return unpack(getExtensionData(ExtensionType.TokenMetadata, (await readMint(node, address)).tlvData));
}

/** Leaves room for fees and rent only, pays none of a test's addresses, and refuses the rest. */
export const strictPolicy = (changes = {}) => ({
  limits: { SOL: { perOperation: "0.02", perDay: "0.1" } },
  recipients: [newAddress()],
  overLimit: "refuse",
  ...changes,
});

export async function spentToday(purser, token) {
  return (await purser.call("get_wallet")).limits.find((limit) => limit.token === token).spentToday;
}
