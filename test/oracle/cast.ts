import { createHash, createPrivateKey } from "node:crypto";
import * as spl from "@solana/spl-token";
import { Keypair, PublicKey, StakeProgram, SystemProgram } from "@solana/web3.js";

export const SOL = 1_000_000_000n;
export const [SYSTEM, STAKE] = [SystemProgram.programId, StakeProgram.programId];
export const [TOKEN, TOKEN_2022] = [spl.TOKEN_PROGRAM_ID, spl.TOKEN_2022_PROGRAM_ID];
export const VALIDATOR = new PublicKey("SandboxVote11111111111111111111111111111111");

const ids = new WeakMap();
/** The address as text. Base58 is slow, so it is kept. */
export const id = (key) => ids.get(key) ?? ids.set(key, key.toBase58()).get(key);

/** Every address that a draw can use, with its name and whatever can sign for it. */
export const KNOWN = new Map();
export const nameOf = (key) => (key ? (KNOWN.get(id(key))?.name ?? id(key)) : "nobody");

export function known(name, key, facts) {
  KNOWN.set(id(key), { name, key, ...facts });
  return key;
}

function keyed(name) {
  const seed = createHash("sha256").update(name).digest();
  const { publicKey, secretKey } = Keypair.fromSeed(seed);
  const [d, x] = [seed, publicKey.toBuffer()].map((bytes) => bytes.toString("base64url"));
  const privateKey = createPrivateKey({ format: "jwk", key: { kty: "OKP", crv: "Ed25519", d, x } });
  return known(name, publicKey, { secretKey, privateKey });
}

const several = (name, count) => Array.from({ length: count }, (_, index) => keyed(`${name}${index}`));

/** The friend is the policy's one recipient, and never signs. The bank pays for preparing and for taking. */
export const [WALLET, STRANGER, FRIEND, BANK] = ["wallet", "stranger", "friend", "bank"].map(keyed);
export const PEOPLE = [WALLET, STRANGER, FRIEND];

export const MINTS = [
  { key: known("wSOL", spl.NATIVE_MINT), program: TOKEN, decimals: 9, isNative: true },
  { key: known("wSOL-2022", spl.NATIVE_MINT_2022), program: TOKEN_2022, decimals: 9, isNative: true },
  ...several("mint", 3).map((key, index) => ({ key, program: index ? TOKEN_2022 : TOKEN, decimals: 9 })),
];
for (const mint of MINTS) {
  const { key, program } = mint;
  const associated = (owner) =>
    known(`${nameOf(owner)}'s-${nameOf(key)}`, spl.getAssociatedTokenAddressSync(key, owner, false, program), {
      associated: { owner, mint },
    });
  mint.associated = PEOPLE.map(associated);
  // What is taken goes to the sink. The purse is the stranger's stock, which no drawn transaction names.
  [mint.sink, mint.purse] = [associated(BANK), keyed(`purse-${nameOf(key)}`)];
}
export const mintAt = (key) => MINTS.find((mint) => mint.key.equals(key));

export const KEYED = several("account", 26);
export const SCRATCH = keyed("scratch");

/** Addresses made from the wallet and a seed, one for each program. */
export const SEEDED = await Promise.all(
  Object.entries({ SYSTEM, STAKE, TOKEN, TOKEN_2022 }).map(async ([seed, program]) =>
    known(`seeded-${seed}`, await PublicKey.createWithSeed(WALLET, seed, program), { seeded: { seed, program } }),
  ),
);

/** Who can sign for what. The stranger has the key of every account that has one, whoever opened it. */
export const STRANGERS_KEYS = new Set([STRANGER, SCRATCH, ...KEYED, ...MINTS.slice(2).map(({ key }) => key)].map(id));
export const WALLETS_KEYS = new Set([id(WALLET)]);
export const BOTH_KEYS = new Set([...STRANGERS_KEYS, ...WALLETS_KEYS]);
