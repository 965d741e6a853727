import { genesisAccounts, VALIDATOR } from "../../src/sandbox/genesis.ts";
import { openExchange, WSOL } from "../swap/stand-in.ts";
import { newAddress } from "./nodes.ts";

export const validator = newAddress();

/** Surfpool posing as mainnet, with USDC at $1, SOL at $150, an exchange and a validator. */
export async function openMainnet() {
  const exchange = await openExchange();
  exchange.prices[WSOL] = { usd: "150" };
  // Jupiter is also asked for the prices that the first service lacks, and has none either.
  const quote = exchange.answer.bind(exchange);
  exchange.answer = (request, response) =>
    request.url.startsWith("/price") ? response.end("{}") : quote(request, response);
  exchange.node.setAccount(validator, new Map(genesisAccounts()).get(VALIDATOR.voteAccount));
  return exchange;
}

/** Makes a named token with no price, under a policy that allows it. */
export async function createToken(mainnet, purser, name, symbol) {
  purser.setPolicy({ limits: { SOL: { perOperation: "1" } } });
  const { mint } = await purser.call("create_token", { name, symbol, decimals: 6, initialSupply: "1000000" });
  mainnet.prices[mint] = null;
  return mint;
}
