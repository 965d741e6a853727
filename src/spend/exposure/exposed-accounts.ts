import { MULTISIG_SIZE } from "@solana/spl-token";
import { PublicKey } from "@solana/web3.js";
import { type Account, getAccounts } from "../../chain/accounts.ts";
import type { Chain } from "../../chain/rpc/connection.ts";
import { TOKEN_PROGRAMS } from "../../core/programs.ts";
import { mintAuthorities } from "../../tools/token/authorities.ts";
import { associatedAddress, asTokenAccount, getTokenAccounts } from "../../tools/token/token-accounts.ts";
import { getTokens } from "../../tools/token/tokens.ts";
import type { Transition } from "../effects/simulate.ts";

/** A writable account on which the wallet's signature has an effect. */
export type Exposure = { account: string } & (
  | { kind: "authority"; power: string }
  /** Another's token account, of a mint whose issuer is the wallet. */
  | { kind: "issuer"; power: string; mint: string }
  /** It cannot be decoded, and the wallet's address is in its data. */
  | { kind: "mention"; program: string }
  /** The wallet's associated account, which may be opened and paid before the transaction lands. */
  | { kind: "unopened"; mint: string }
);

/** The powers over a mint that reach into its holders' accounts. */
const ISSUER_POWERS = ["permanent delegate", "freeze authority", "fee withdrawal authority"];

const mentions = ({ data }: Account, wallet: string): boolean => data.includes(new PublicKey(wallet).toBuffer());

/** The wallet, and the multisigs that it is in. One that is not in the transaction cannot act in it. */
async function walletAndMultisigs(chain: Chain, wallet: string, holders: string[], keys: string[]): Promise<string[]> {
  const present = keys.filter((key) => key !== wallet && holders.includes(key));
  // Outside the token programs, a holder that its own protocol gives no single controller may be a multisig.
  const mayBeMultisig = (account: Account): boolean =>
    TOKEN_PROGRAMS.includes(account.owner)
      ? account.data.length === MULTISIG_SIZE
      : !!chain.protocols.of(account.owner)?.decodeAccount && !chain.protocols.decodeAccount(account);
  const multisigs = (await getAccounts(chain, present)).flatMap((one) => (one && mayBeMultisig(one) ? one : []));
  return [wallet, ...multisigs.filter((multisig) => mentions(multisig, wallet)).map(({ address }) => address)];
}

/** A protocol names a mint as an authority where whoever holds that token has the power. A route need only read it. */
export async function heldMints(chain: Chain, wallet: string, states: Account[]): Promise<string[]> {
  const holders = states
    .filter(({ owner }) => !TOKEN_PROGRAMS.includes(owner))
    .flatMap((state) => Object.values(chain.protocols.authoritiesOf(state)));
  const mints = [...(await getTokens(chain, holders)).keys()];
  const held = await Promise.all(mints.map((mint) => getTokenAccounts(chain, wallet, { mint })));
  return held.flat().map(({ mint }) => mint);
}

/** The wallet's associated address for each of these that may be a mint, with that mint. */
const associatedWith = (wallet: string, mints: string[]): Map<string, string> =>
  new Map(mints.flatMap((mint) => TOKEN_PROGRAMS.map((program) => [associatedAddress(wallet, mint, program), mint])));

/** Judges who has power over each account, and not what the simulation did to it. `keys` are the transaction's. */
export async function findExposures(
  chain: Chain,
  wallet: string,
  transitions: Transition[],
  keys: string[],
): Promise<Exposure[]> {
  const { protocols } = chain;
  const states = transitions.flatMap(({ before, after }) => [before ?? [], after ?? []].flat());
  const tokens = await getTokens(
    chain,
    states.flatMap((account) => asTokenAccount(account)?.mint ?? []),
  );
  const holders = [
    ...states.map((state) => protocols.authoritiesOf(state)),
    ...[...tokens.values()].map(({ mint }) => mintAuthorities(mint)),
  ];
  const signsFor = (
    await Promise.all([
      walletAndMultisigs(chain, wallet, holders.flatMap(Object.values<string>), keys),
      heldMints(chain, wallet, states),
    ])
  ).flat();
  const isUnopened = ({ before }: Transition): boolean => !before?.data.length;
  const associated = associatedWith(wallet, transitions.some(isUnopened) ? keys : []);

  function decodedPower(state: Account | null): Exposure | undefined {
    if (!state) return undefined;
    const account = state.address;
    const [power] =
      Object.entries(protocols.authoritiesOf(state)).find(([, holder]) => signsFor.includes(holder)) ?? [];
    if (power) return { kind: "authority", account, power };
    const token = tokens.get(asTokenAccount(state)?.mint ?? "");
    const reach = token && ISSUER_POWERS.find((name) => signsFor.includes(mintAuthorities(token.mint)[name] ?? ""));
    return reach ? { kind: "issuer", account, power: reach, mint: token.address } : undefined;
  }

  return transitions.flatMap(({ address: account, before, after }): Exposure | [] => {
    const found = decodedPower(before) ?? decodedPower(after);
    if (found) return found;
    // An account that an exchange opens for a new trader holds nothing yet, so only the earlier state counts here.
    if (before && mentions(before, wallet)) return { kind: "mention", account, program: before.owner };
    const mint = associated.get(account);
    return mint ? { kind: "unopened", account, mint } : [];
  });
}
