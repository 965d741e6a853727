import {
  ACCOUNT_SIZE,
  AccountLayout,
  getAssociatedTokenAddressSync,
  MINT_SIZE,
  MintLayout,
  TOKEN_PROGRAM_ID,
} from "@solana/spl-token";
import { PublicKey } from "@solana/web3.js";
import { findToken } from "../../src/core/known-tokens.ts";
import { newAddress, openNode } from "../support/nodes.ts";
import { startRelay } from "../support/relay.ts";

export const DEVNET = "solana:EtWTRABZaYq6iMfeYKouRu166VU2xqa1";
export const MAINNET = "solana:5eykt4UsFv8P8NJdTREpY1vzqKqZKvdp";
export const USDC = findToken("devnet", "USDC");
export const PATIENTLY = { timeout: 60_000, interval: 100 };

function encode(layout, size, fields) {
  const data = Buffer.alloc(size);
  const blank = layout.decode(data);
  layout.encode({ ...blank, ...fields }, data);
  return { lamports: 10_000_000, owner: TOKEN_PROGRAM_ID, data };
}

/** A node that calls itself devnet and has devnet's USDC. */
export async function openDevnet(name, config) {
  const node = await openNode(name, config);
  const relay = await startRelay(node, { cluster: "devnet" });
  node.setAccount(USDC, encode(MintLayout, MINT_SIZE, { decimals: 6, supply: 10n ** 15n, isInitialized: true }));

  /** Gives an owner a USDC account. */
  function holder(address = newAddress(), amount = 0n) {
    const [mint, owner] = [new PublicKey(USDC), new PublicKey(address)];
    const account = encode(AccountLayout, ACCOUNT_SIZE, { mint, owner, amount, state: 1 });
    node.setAccount(getAssociatedTokenAddressSync(mint, owner), account);
    return address;
  }

  /** A server whose wallet has 10 USDC, and which may fetch these origins. */
  async function buyer(origins, settings = {}, options = {}) {
    const own = { RPC_URL: relay.url, PURSER_HOME: undefined, PURSER_FETCH_ORIGINS: origins.join(",") };
    const purser = await node.start({ ...own, ...settings }, options);
    holder(purser.address, 10_000_000n);
    const restart = () => purser.close().then(() => node.start(purser.env, { wallet: purser.wallet }));
    return { ...purser, restart };
  }

  return { node, relay, holder, buyer, usdcOf: (owner) => node.tokens(owner, USDC) };
}
