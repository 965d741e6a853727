// Copies the programs that `npm run test:programs` runs from mainnet into the folder that PURSER_TEST_PROGRAMS names.
import { createHash } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createSolanaRpc, getAddressDecoder } from "@solana/kit";
import { PROGRAMS } from "../test/programs/programs.js";

const UPGRADEABLE_LOADER = "BPFLoaderUpgradeab1e11111111111111111111111";
const PROGRAM_DATA_HEADER_BYTES = 45;

const folder = process.env.PURSER_TEST_PROGRAMS;
if (!folder) {
  console.error("Set PURSER_TEST_PROGRAMS to a folder outside the checkout.");
  process.exit(1);
}
const rpc = createSolanaRpc(process.env.MAINNET_RPC_URL ?? "https://api.mainnet.solana.com");

async function read(address) {
  const { value } = await rpc.getAccountInfo(address, { encoding: "base64" }).send();
  if (!value) throw new Error(`The node has no account ${address}. Set MAINNET_RPC_URL to a mainnet node.`);
  return { owner: value.owner, data: Buffer.from(value.data[0], "base64") };
}

async function codeOf(address) {
  const { owner, data } = await read(address);
  if (owner !== UPGRADEABLE_LOADER) return data;
  return (await read(getAddressDecoder().decode(data, 4))).data.subarray(PROGRAM_DATA_HEADER_BYTES);
}

mkdirSync(folder, { recursive: true });
for (const [name, address] of Object.entries(PROGRAMS)) {
  const code = await codeOf(address);
  writeFileSync(join(folder, `${address}.so`), code);
  console.log(`${name}: ${code.length} bytes, SHA-256 ${createHash("sha256").update(code).digest("hex")}`);
}
