import { base58 } from "@scure/base";
import type { Base58EncodedBytes } from "@solana/kit";
import { decodeAccount, getAccount, getAccountsAndClock, rpcAddress } from "../../chain/accounts.ts";
import type { Position } from "../../chain/protocol.ts";
import type { Chain } from "../../chain/rpc/connection.ts";
import { PurserError } from "../../core/errors.ts";
import {
  allowedBy,
  asEscrow,
  claimableAt,
  ESCROW_TAG,
  type Escrow,
  LOCK_PROGRAM,
  PARTY_OFFSETS,
  unvestedAt,
} from "./escrow.ts";

export async function getEscrow(chain: Chain, address: string): Promise<Escrow> {
  const escrow = asEscrow(await getAccount(chain, address));
  if (escrow) return escrow;
  const remedy = "get_portfolio lists this wallet's escrows. One that has ended may have been closed.";
  throw new PurserError("NOT_FOUND", `There is no Jupiter Lock escrow at ${address}.`, remedy);
}

async function findEscrows(chain: Chain, party: keyof typeof PARTY_OFFSETS, address: string): Promise<Escrow[]> {
  const match = (offset: bigint, bytes: string) =>
    ({ memcmp: { offset, bytes: bytes as Base58EncodedBytes, encoding: "base58" } }) as const;
  const filters = [match(0n, base58.encode(ESCROW_TAG)), match(PARTY_OFFSETS[party], address)];
  const found = await chain.rpc.getProgramAccounts(rpcAddress(LOCK_PROGRAM), { encoding: "base64", filters }).send();
  return found.flatMap(({ pubkey, account }) => asEscrow(decodeAccount(pubkey, account)) ?? []);
}

/** Cancelling pays out what has vested, so only a change of recipient can take that part. */
export function positionsIn(escrow: Escrow, owner: string, unixSeconds: bigint): Position[] {
  const { address, mint: token, recipient, cancelMode, redirectMode } = escrow;
  const [vested, unvested] = [claimableAt(escrow, unixSeconds), unvestedAt(escrow, unixSeconds)];
  const part = (units: bigint, notCounted?: string): Position[] =>
    units > 0n ? [{ kind: "vesting", address, holdings: [{ token, units }], notCounted }] : [];
  if (recipient !== owner) {
    const mayCancel = allowedBy(cancelMode, escrow).includes(owner);
    return mayCancel ? part(unvested, `it is vesting to ${recipient}, and comes back only if it is cancelled`) : [];
  }
  const [canceller, redirector] = [cancelMode, redirectMode].map((mode) =>
    allowedBy(mode, escrow).find((party) => party !== owner),
  );
  if (redirector) return part(vested + unvested, `${redirector} can give it to another recipient`);
  if (canceller) return [...part(vested), ...part(unvested, `${canceller} can cancel it until it has vested`)];
  return part(vested + unvested).map((position) => ({ ...position, isLocked: unvested > 0n }));
}

export async function getPositions(chain: Chain, owner: string): Promise<Position[]> {
  const lists = await Promise.all([findEscrows(chain, "recipient", owner), findEscrows(chain, "creator", owner)]);
  const escrows = new Map(lists.flat().map((escrow) => [escrow.address, escrow]));
  if (escrows.size === 0) return [];
  const { clock } = await getAccountsAndClock(chain, []);
  return [...escrows.values()].flatMap((escrow) => positionsIn(escrow, owner, clock.unixSeconds));
}
