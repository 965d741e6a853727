import { Keypair } from "@solana/web3.js";

type Fields = Record<string, unknown>;

/** Calls a tool and gives its structured result. It throws the text of an error. */
export type CallTool = (heading: string, tool: string, input: Fields) => Promise<Fields>;

export async function walletSteps(call: CallTool): Promise<void> {
  const to = Keypair.generate().publicKey.toBase58();
  await call("The wallet's balance", "get_balance", {});
  const payment = { to, amount: "1.005", memo: "First payment" };
  await call("Send SOL to a new address", "transfer", payment);
  await call("Repeat the call, as a host does after a time-out: it is not paid again", "transfer", payment);
  const launch = { name: "Demo Token", symbol: "DEMO", decimals: 6, initialSupply: "1000000" };
  const { mint } = await call("Create a token", "create_token", launch);
  await call("Send some of it", "transfer", { to, amount: "250.5", token: mint });
  await call("What the recipient now holds", "get_balance", { owner: to, token: mint });
}

export async function marketSteps(call: CallTool): Promise<void> {
  const { pools } = await call("Trending pools on mainnet", "get_trending_pools", { limit: 3 });
  const [first] = pools as { address: string }[];
  if (first) await call("The first pool's trades", "get_pool_trades", { poolAddress: first.address, limit: 3 });
}
