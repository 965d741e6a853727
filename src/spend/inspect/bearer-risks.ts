import type { Chain } from "../../chain/rpc/connection.ts";
import { asTokenAccount } from "../../tools/token/token-accounts.ts";
import type { Examination } from "../effects/examine.ts";
import { heldMints } from "../exposure/exposed-accounts.ts";
import type { Step } from "../plan.ts";
import type { Reason } from "../policy/reasons.ts";

// Whoever holds a bearer token, such as a pool position's NFT, controls funds that no balance of the wallet's shows.

interface Examined extends Examination {
  wallet: string;
  step?: Step;
  isUnderstood: boolean;
}

/** A limit would count such a token as one unit, whatever it controls. */
function handovers({ protocols }: Chain, examined: Examined): string[] {
  const { wallet, step, isUnderstood, transitions, effects, tokens } = examined;
  return [...tokens.values()].flatMap(({ address: token, mint }) => {
    const controlled = protocols.controlledBy(token, mint.mintAuthority?.toBase58());
    if (!controlled || step?.commitment?.terms.spentReceipts?.includes(token)) return [];
    const held = transitions
      .flatMap(({ before }) => asTokenAccount(before) ?? [])
      .find((account) => account.mint === token && account.owner === wallet && account.amount > 0n);
    const leaves =
      (effects.outflows[token] ?? 0n) > 0n || effects.authorityChanges.some(({ account }) => account === held?.address);
    if (!held || (isUnderstood && !leaves)) return [];
    const verb = leaves ? "give up or share" : "let a program that cannot be decoded take";
    return `${verb} token ${token}, which controls ${controlled} and all that it holds`;
  });
}

/** The token itself is only read, so nothing leaves the wallet. `limitExposure` refuses a route that could do this. */
async function uses(chain: Chain, { wallet, step, isUnderstood, transitions }: Examined): Promise<string[]> {
  if (isUnderstood || step?.exposes) return [];
  const written = transitions.flatMap(({ before }) =>
    before && before.owner !== step?.commitment?.terms.program ? before : [],
  );
  const mints = await heldMints(chain, wallet, written);
  return written.flatMap((account) =>
    Object.entries(chain.protocols.authoritiesOf(account))
      .filter(([, holder]) => mints.includes(holder))
      .map(
        ([power]) =>
          `change ${chain.protocols.programName(account.owner)} account ${account.address}, whose ${power} is the wallet, and no limit counts what leaves that account`,
      ),
  );
}

/** These stand even where the token has a limit and the program is trusted. */
export async function bearerRisks(chain: Chain, examined: Examined): Promise<Reason[]> {
  const acts = [...handovers(chain, examined), ...(await uses(chain, examined))];
  return acts.map((act) => ({ kind: "authority-use", act }));
}
