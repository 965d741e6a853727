import { createCloseAccountInstruction } from "@solana/spl-token";
import { PublicKey, type TransactionInstruction } from "@solana/web3.js";
import { getAccounts } from "../../chain/accounts.ts";
import type { Chain } from "../../chain/rpc/connection.ts";
import { max, sum } from "../../core/amounts.ts";
import { SOL, WRAPPED_SOL } from "../../core/known-tokens.ts";
import { wrap } from "../token/admin/wrapped-sol.ts";
import { openTokenAccount, tokenAccountRent } from "../token/open-token-account.ts";
import { associatedAddress, asTokenAccount, type TokenAccount } from "../token/token-accounts.ts";
import { tokenTransfer } from "../token/token-transfer.ts";
import { getToken, type Token } from "../token/tokens.ts";
import type { Funding } from "./funding.ts";
import type { Pair, Side } from "./pair.ts";

/** Our own instructions around an exchange's. */
export interface SetupAndCleanup {
  setup: TransactionInstruction[];
  cleanup: TransactionInstruction[];
  /** Those whose associated accounts the route uses: sold, bought, and passed through. */
  tokens: Token[];
  /** For the accounts that stay open. */
  rent: bigint;
  /** The SOL that has left the wallet by the time the swap runs, some of which comes back. */
  upFront: bigint;
}

/** One of the wallet's associated accounts that the swap uses. */
interface TradeAccount {
  token: Token;
  address: string;
  existing?: TokenAccount;
  /** What a new account of this token must hold. */
  rentMinimum: bigint;
  /** What opening it costs the wallet. */
  cost: bigint;
}

async function readTradeAccounts(chain: Chain, wallet: string, mints: string[]): Promise<TradeAccount[]> {
  const tokens = await Promise.all(mints.map((mint) => getToken(chain, mint)));
  const addresses = tokens.map(({ address, program }) => associatedAddress(wallet, address, program));
  const [accounts, rents] = await Promise.all([
    getAccounts(chain, addresses),
    Promise.all(tokens.map((token) => tokenAccountRent(chain, token))),
  ]);
  return tokens.map((token, index) => {
    const [address = "", account = null, rentMinimum = 0n] = [addresses[index], accounts[index], rents[index]];
    const existing = asTokenAccount(account);
    const cost = existing ? 0n : max(0n, rentMinimum - (account?.lamports ?? 0n));
    return { token, address, existing, rentMinimum, cost };
  });
}

/** Closing is the way to unwrap, and it unwraps everything. So an account that was there is then put back. */
function unwrap(wallet: string, account: TradeAccount): TransactionInstruction[] {
  const owner = new PublicKey(wallet);
  const close = createCloseAccountInstruction(new PublicKey(account.address), owner, owner);
  if (!account.existing) return [close];
  const held = account.existing.lamports - account.rentMinimum;
  if (held <= 0n) return [close, openTokenAccount(wallet, wallet, account.token)];
  return [close, ...wrap({ owner: wallet, address: account.address }, held)];
}

/** Brings the amount into the source account, which it opens if need be. */
async function fill(
  chain: Chain,
  wallet: string,
  { id, token }: Side,
  { address, existing }: TradeAccount,
  { amount, gather: draws }: Funding,
): Promise<TransactionInstruction[]> {
  const destination = { owner: wallet, address, existing };
  if (id === SOL) return wrap(destination, amount);
  return draws.length > 0 ? tokenTransfer(chain, { wallet, token, draws, destination }) : [];
}

/** One token of a call. With `funding` the wallet pays it, and with `comesBack` some may arrive. */
export interface Leg extends Side {
  funding?: Funding;
  comesBack?: boolean;
}

/** Opens the accounts that a call needs, and wraps and unwraps SOL without touching wrapped SOL already held. */
export async function setupAndCleanup(
  chain: Chain,
  wallet: string,
  legs: Leg[],
  stopovers: string[] = [],
): Promise<SetupAndCleanup> {
  const accounts = await readTradeAccounts(chain, wallet, [...legs.map(({ token }) => token.address), ...stopovers]);
  const opened = accounts.filter(({ existing }) => !existing);
  const wrapped = accounts.find(({ token }) => token.address === WRAPPED_SOL);
  const arriving = legs.flatMap(({ id, comesBack }) => (comesBack ? id : []));
  const unwraps = !arriving.includes(WRAPPED_SOL) && (arriving.includes(SOL) || !wrapped?.existing);
  const closed = unwraps ? wrapped : undefined;
  const opening = accounts
    .filter(({ existing }, index) => !existing && !legs[index]?.funding?.amount)
    .map(({ token }) => openTokenAccount(wallet, wallet, token));
  const filling = legs.map((leg, index) =>
    leg.funding?.amount ? fill(chain, wallet, leg, accounts[index] as TradeAccount, leg.funding) : [],
  );
  return {
    tokens: accounts.map(({ token }) => token),
    setup: [...opening, ...(await Promise.all(filling)).flat()],
    cleanup: closed ? unwrap(wallet, closed) : [],
    rent: sum(opened.filter((account) => account !== closed).map(({ cost }) => cost)),
    upFront: (legs.find(({ id }) => id === SOL)?.funding?.amount ?? 0n) + sum(opened.map(({ cost }) => cost)),
  };
}

export const swapLegs = ({ from, to }: Pair, funding: Funding): Leg[] => [
  { ...from, funding },
  { ...to, comesBack: true },
];
