import { getAccounts } from "../../chain/accounts.ts";
import { isOnCurve } from "../../chain/derive-address.ts";
import { getAllLanded } from "../../chain/history/landed.ts";
import { getMentions } from "../../chain/history/signatures.ts";
import type { Chain } from "../../chain/rpc/connection.ts";
import { TOKEN_2022_PROGRAM, TOKEN_PROGRAM } from "../../core/programs.ts";
import { closedTokenAccount, type Destination, destinationOf, type Recipient } from "./recipients.ts";
import { associatedAddress } from "./token-accounts.ts";
import { type Token, withToken } from "./tokens.ts";

const LAST_TRANSACTIONS = 3;

export interface TokenParties {
  token: Token;
  destination: Destination;
  /** The wallet's SOL. */
  lamports: bigint;
}

/** Whose token account an address was in its last transactions, where the node can say. */
async function findFormerOwner(chain: Chain, address: string): Promise<string | undefined> {
  const landed = await getAllLanded(chain, await getMentions(chain, address, LAST_TRANSACTIONS).catch(() => []));
  const owners = landed.map((one) => (one?.failure ? undefined : one?.holdings.get(address)?.owner));
  return owners.find((owner) => owner && owner !== address);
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
  // Only a keyless address that holds nothing is worth the extra requests. The journal knows of the others.
  const formerOwner = account || isOnCurve(to.address) ? undefined : await findFormerOwner(chain, to.address);
  if (formerOwner) throw closedTokenAccount(to.address, formerOwner);
  const destination = destinationOf(token, { ...to, account }, token.program === TOKEN_PROGRAM ? classic : extended);
  return { token, destination, lamports: own?.lamports ?? 0n };
}
