import { getAccounts } from "../../chain/accounts.ts";
import type { Chain } from "../../chain/rpc/connection.ts";
import { TOKEN_2022_PROGRAM, TOKEN_PROGRAM } from "../../core/programs.ts";
import { type Destination, destinationOf, type Recipient } from "./recipients.ts";
import { associatedAddress } from "./token-accounts.ts";
import { type Token, withToken } from "./tokens.ts";

export interface TokenParties {
  token: Token;
  destination: Destination;
  /** The wallet's SOL. */
  lamports: bigint;
}

/** One round trip: the mint's program is not known yet, so the recipient's account is read under both. */
export async function readTokenParties(
  chain: Chain,
  wallet: string,
  mint: string,
  to: Omit<Recipient, "account">,
): Promise<TokenParties> {
  const associated = [TOKEN_PROGRAM, TOKEN_2022_PROGRAM].map((program) => associatedAddress(to.address, mint, program));
  const [token, [own, account = null, classic = null, extended = null]] = await withToken(
    chain,
    mint,
    getAccounts(chain, [wallet, to.address, ...associated]),
  );
  const destination = destinationOf(token, { ...to, account }, token.program === TOKEN_PROGRAM ? classic : extended);
  return { token, destination, lamports: own?.lamports ?? 0n };
}
