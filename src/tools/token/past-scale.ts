import {
  getScaledUiAmountConfig,
  ScaledUiAmountInstruction,
  initializeScaledUiAmountConfigInstructionData as START,
  TokenInstruction,
  updateMultiplierData as UPDATE,
} from "@solana/spl-token";
import { PublicKey } from "@solana/web3.js";
import { getAllLanded, type Landed } from "../../chain/history/landed.ts";
import { getMentions } from "../../chain/history/signatures.ts";
import type { Chain } from "../../chain/rpc/connection.ts";
import { scaleAt, scaleOf, type Token } from "./tokens.ts";

const MOST_MENTIONS = 1000;
const MOST_EXAMINED = 25;

/** The token as wallets showed it when a transaction landed. Undefined if the node's history does not tell. */
export type PastToken = (landed: Landed) => Token | undefined;

interface Change {
  landed: Landed;
  multiplier: number;
  effective: bigint;
}

function changesIn(landed: Landed, token: Token): Change[] {
  const { instructions, inner } = landed.transaction;
  return [...instructions, ...inner].flatMap(({ program, accounts, data }) => {
    if (program !== token.program || accounts[0] !== token.address) return [];
    if (data[0] !== TokenInstruction.ScaledUiAmountExtension) return [];
    if (data[1] === ScaledUiAmountInstruction.Initialize)
      return { landed, multiplier: START.decode(data).multiplier, effective: 0n };
    const { multiplier, effectiveTimestamp } = UPDATE.decode(data);
    return { landed, multiplier, effective: BigInt.asIntN(64, effectiveTimestamp) };
  });
}

const secondsOf = ({ time }: Landed, token: Token): bigint =>
  time ? BigInt(Date.parse(time) / 1000) : token.clock.unixSeconds;

/** A mint forgets a multiplier once it is replaced, so the changes are read from its latest transactions. */
export async function readPastToken(chain: Chain, token: Token): Promise<PastToken> {
  const asStored = (landed: Landed): Token => ({ ...token, scale: scaleAt(token.mint, secondsOf(landed, token)) });
  const config = getScaledUiAmountConfig(token.mint);
  if (!config) return asStored;

  const all = (await getMentions(chain, token.address, MOST_MENTIONS)).filter(({ err }) => !err);
  // Every transfer names the mint, but only a change names its authority too.
  const isBusy = all.length > MOST_EXAMINED && !config.authority.equals(PublicKey.default);
  const signed = isBusy ? await getMentions(chain, config.authority.toBase58(), MOST_MENTIONS) : all;
  const signatures = new Set(signed.map(({ signature }) => signature));
  const examined = all.filter(({ signature }) => signatures.has(signature)).slice(0, MOST_EXAMINED);
  const read = await getAllLanded(chain, examined);
  const changes = read.toReversed().flatMap((one) => (one ? changesIn(one, token) : []));

  const ages = new Map(all.map(({ signature }, index) => [signature, index]));
  const ageOf = ({ signature }: { signature: string }): number => ages.get(signature) ?? Number.POSITIVE_INFINITY;
  const oldestSeen = Math.min(
    examined.length < MOST_EXAMINED ? all.length : ageOf(examined.at(-1) ?? { signature: "" }),
    ...examined.filter((_, index) => !read[index]).map(ageOf),
  );

  return (landed) => {
    if (ageOf(landed) > oldestSeen || (signed.length === MOST_MENTIONS && landed.slot < Number(signed.at(-1)?.slot)))
      return undefined;
    const earlier = changes.filter((change) => ageOf(change.landed) >= ageOf(landed));
    if (earlier.length === changes.length) return asStored(landed);
    // A change counts if it took effect before the next one replaced it.
    const inForce = earlier.findLast(
      ({ effective }, index) => effective <= secondsOf(earlier[index + 1]?.landed ?? landed, token),
    );
    return inForce && { ...token, scale: scaleOf(inForce.multiplier) };
  };
}
