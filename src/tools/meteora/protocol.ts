import { type Account, getAccounts } from "../../chain/accounts.ts";
import { tagOf } from "../../chain/anchor.ts";
import type { AccountDescription, DecodedAccount } from "../../chain/decoded-account.ts";
import type { Instruction } from "../../chain/history/decode-transaction.ts";
import type { HeldTokens, Position, PositionEvent, Protocol } from "../../chain/protocol.ts";
import type { Chain } from "../../chain/rpc/connection.ts";
import { asSpent } from "../../core/known-tokens.ts";
import { getTokenWords } from "../token/token-words.ts";
import { POOL_AUTHORITY, positionAddress } from "./addresses.ts";
import { type Amounts, amountsOf, feesOf } from "./curve.ts";
import { asPool, asPosition, METEORA_PROGRAM, type Pool, type PoolPosition } from "./layouts.ts";
import { getHeldPositions } from "./pools.ts";

const NAME = "Meteora DAMM v2";

/** By instruction: where its pool and its signer stand among the accounts, and its words. */
const EVENTS: [name: string, pool: number, actor: number, flow: PositionEvent["flow"], verb: string, what: string][] = [
  ["initialize_customizable_pool", 5, 3, "deposit", "open", ""],
  ["initialize_pool", 6, 3, "deposit", "open", ""],
  ["create_position", 3, 6, "deposit", "open", "a position in "],
  ["add_liquidity", 0, 9, "deposit", "add", "liquidity to "],
  ["permanent_lock_position", 0, 3, "deposit", "lock", "liquidity for ever in "],
  ["remove_liquidity", 1, 10, "withdrawal", "remove", "liquidity from "],
  ["remove_all_liquidity", 1, 10, "withdrawal", "remove", "liquidity from "],
  ["claim_position_fee", 1, 10, "withdrawal", "claim", "fees from "],
  ["close_position", 2, 6, "withdrawal", "close", "a position in "],
];

function positionEvent({ accounts, data }: Instruction): PositionEvent | undefined {
  const known = EVENTS.find(([name]) => tagOf(`global:${name}`).equals(data.subarray(0, 8)));
  if (!known) return undefined;
  const [name, pool, signer, flow, verb, what] = known;
  const [address, actor] = [accounts[pool], accounts[signer]];
  if (!address || !actor) return undefined;
  const [nft = "", nftAccount = "", , position = "", , rentReceiver] = accounts;
  const closes = name === "close_position" && rentReceiver === actor ? [nft, nftAccount, position] : undefined;
  return { flow, address, actor, verb, object: `${what}Meteora pool ${address}`, closes };
}

function rowsOf(position: PoolPosition, pool: Pool): Position[] {
  const row = (amounts: Amounts): Position => ({
    kind: "pool",
    address: pool.address,
    holdings: [pool.mintA, pool.mintB].map((mint, side) => ({ token: asSpent(mint), units: amounts[side] ?? 0n })),
  });
  const [[a, b], [feeA, feeB]] = [amountsOf(pool, position.unlocked, "out"), feesOf(pool, position)];
  const locked = (liquidity: bigint, notCounted: string): Position[] =>
    liquidity > 0n ? [{ ...row(amountsOf(pool, liquidity, "out")), isLocked: true, notCounted }] : [];
  return [
    ...(a + b + feeA + feeB > 0n ? [row([a + feeA, b + feeB])] : []),
    ...locked(position.vesting, "its liquidity is locked until it vests"),
    ...locked(position.lockedForEver, "its liquidity is locked for ever"),
  ];
}

async function positions(chain: Chain, _owner: string, heldTokens: HeldTokens): Promise<Position[]> {
  const held = await getHeldPositions(chain, await heldTokens());
  const pools = await getAccounts(
    chain,
    held.map(({ pool }) => pool),
  );
  return held.flatMap((position, index) => {
    const pool = asPool(pools[index]);
    return pool ? rowsOf(position, pool) : [];
  });
}

/** What a position holds depends on its pool, so the asset that the accounting follows is its NFT. */
function decodeAccount(account: Account): DecodedAccount | undefined {
  const position = asPosition(account);
  return position && { authorities: { "NFT holder": position.nft }, assets: [] };
}

async function describeAccount(account: Account, chain: Chain): Promise<AccountDescription | undefined> {
  const [pool, position] = [asPool(account), asPosition(account)];
  if (position) {
    const summary = `A position in ${NAME} pool ${position.pool}. It belongs to whoever holds NFT ${position.nft}.`;
    return { kind: "pool-position", summary };
  }
  if (!pool) return undefined;
  const words = await getTokenWords(chain, [pool.mintA, pool.mintB]);
  const [a, b] = amountsOf(pool, pool.liquidity, "out");
  const locked = pool.liquidity > 0n ? (pool.lockedLiquidity * 100n) / pool.liquidity : 0n;
  const holds = `${words.phrase(a, asSpent(pool.mintA))} and ${words.phrase(b, asSpent(pool.mintB))}`;
  return { kind: "pool", summary: `A ${NAME} pool of ${holds}, with ${locked}% of its liquidity locked for ever.` };
}

/**
 * No instruction is decoded. What a pool takes and gives is settled only as the transaction lands, so in another's
 * transaction it is unknown, and is put to the owner. The actions bound it, and state that in a `Commitment`.
 */
export const meteora: Protocol = {
  name: NAME,
  programs: [METEORA_PROGRAM],
  isExchange: true,
  decodeAccount,
  describeAccount,
  positionEvent,
  errors: {
    [METEORA_PROGRAM]: {
      6000: { reason: "the amounts are past what the pool can calculate", remedy: "Use a smaller amount." },
      6002: { reason: "the pool's price moved past the slippage limit" },
      6003: { reason: "the pool is disabled, or not open yet" },
      6004: { reason: "the pool's fee is too high" },
      6006: { reason: "an amount comes to zero", remedy: "Use a larger amount." },
      6014: { reason: "the price is outside the pool's range" },
      6015: { reason: "the pool has too little liquidity for this trade", remedy: "Swap less." },
      6020: {
        reason: "a token has an extension that Meteora takes only with its permit",
        remedy: "Its issuer must ask Meteora for a token badge.",
      },
      6021: { reason: "it is less than the least liquidity", remedy: "Use larger amounts." },
      6023: { reason: "the position has less unlocked liquidity than that" },
      6039: { reason: "the position is not empty" },
    },
  },
  positions,
  controlledBy: (mint, authority) =>
    authority === POOL_AUTHORITY ? `${NAME} position ${positionAddress(mint)}` : undefined,
};
