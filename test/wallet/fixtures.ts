import { AccountLayout, MintLayout, TOKEN_PROGRAM_ID } from "@solana/spl-token";
import { PublicKey, SystemProgram, TransactionInstruction } from "@solana/web3.js";
import { newAddress } from "../support/nodes.ts";

export const USDC = "EPjFWdd5AufqSSqeM2qN1xzybapC8G4wEGGkZwyTDt1v";
export const ACCOUNT_RENT = 2_039_280n;
const METAPLEX = new PublicKey("metaqbxxUerdq28cj1RbAWkYQm3ybzjb6a8bt518x1s");
const NOBODY = PublicKey.default;

export const bytesOf = (address) => new PublicKey(address).toBuffer();
export const derive = (program, ...seeds) =>
  PublicKey.findProgramAddressSync(
    seeds.map((seed) => Buffer.from(seed)),
    new PublicKey(program),
  )[0];

export const pay = (from, to, lamports) =>
  SystemProgram.transfer({ fromPubkey: from.publicKey, toPubkey: new PublicKey(to), lamports });

export const memo = (text) =>
  new TransactionInstruction({
    programId: new PublicKey("MemoSq4gqABAXKb96qnH8TysNcWxMyWCqXgDLGmfcHr"),
    keys: [],
    data: Buffer.from(text),
  });

function encode(layout, fields) {
  const data = Buffer.alloc(layout.span);
  layout.encode(fields, data);
  return data;
}

/** Writes a mint straight into the chain, which is quicker than sending hundreds of transactions. */
export function placeMint(node, { address = newAddress(), decimals = 6, program = TOKEN_PROGRAM_ID } = {}) {
  const authorities = {
    mintAuthorityOption: 0,
    mintAuthority: NOBODY,
    freezeAuthorityOption: 0,
    freezeAuthority: NOBODY,
  };
  const data = encode(MintLayout, { ...authorities, supply: 10n ** 18n, decimals, isInitialized: true });
  node.setAccount(address, { lamports: ACCOUNT_RENT, owner: program, data });
  return address;
}

export function placeTokens(node, owner, mint, amount, program = TOKEN_PROGRAM_ID) {
  const address = newAddress();
  const unset = {
    delegateOption: 0,
    delegate: NOBODY,
    delegatedAmount: 0n,
    isNativeOption: 0,
    isNative: 0n,
    closeAuthorityOption: 0,
    closeAuthority: NOBODY,
  };
  const data = encode(AccountLayout, {
    ...unset,
    mint: new PublicKey(mint),
    owner: new PublicKey(owner),
    amount,
    state: 1,
  });
  node.setAccount(address, { lamports: ACCOUNT_RENT, owner: program, data });
  return address;
}

export function metaplexBytes(mint, { name, symbol, uri = "" }) {
  const text = (value) => {
    const bytes = Buffer.from(`${value}\0\0`);
    return Buffer.concat([Buffer.from(new Uint32Array([bytes.length]).buffer), bytes]);
  };
  const [royalty, noCreators, unsoldAndMutable] = [[0, 0], [0], [0, 1]];
  const rest = Buffer.from([...royalty, ...noCreators, ...unsoldAndMutable]);
  return Buffer.concat([Buffer.from([4]), bytesOf(mint), bytesOf(mint), text(name), text(symbol), text(uri), rest]);
}

/** No test node has the Metaplex program, so its accounts are written as it would write them. */
export function placeMetaplex(node, mint, fields) {
  const address = derive(METAPLEX, "metadata", METAPLEX.toBuffer(), bytesOf(mint));
  node.setAccount(address, { lamports: ACCOUNT_RENT, owner: METAPLEX, data: metaplexBytes(mint, fields) });
}
