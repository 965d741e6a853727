import { z } from "zod";
import { getAccount } from "../../chain/accounts.ts";
import type { Chain } from "../../chain/rpc/connection.ts";
import { PurserError } from "../../core/errors.ts";
import type { Step } from "../../spend/plan.ts";
import { orCoreItem } from "../../tools/metaplex/core/handling.ts";
import { embeddedMetadata } from "../../tools/metaplex/token-metadata.ts";
import { assertHolds, readMintAccount, resolveMint } from "../../tools/token/admin/administer.ts";
import {
  AUTHORITY_KINDS,
  type AuthorityKind,
  assertCanSign,
  powerOf,
  setAuthority,
} from "../../tools/token/admin/set-authority.ts";
import { defineWrite } from "../define.ts";
import { EXAMPLE } from "../examples.ts";
import * as fields from "../fields.ts";
import { handOverCore, handOverMetaplex } from "./metaplex-admin.ts";

const ONCE_GIVEN_UP: Partial<Record<AuthorityKind, string>> = {
  mint: "Nobody can ever mint more.",
  freeze: "Nobody can ever freeze or thaw an account: any that is frozen now stays frozen.",
  metadata: "Nobody can ever edit the name, symbol or URI.",
  collection: "No NFT can ever join the collection.",
  pause: "Nobody can ever pause or resume the token: if it is paused now, it stays paused.",
};

async function checkHeir(
  chain: Chain,
  wallet: string,
  address: string,
  allowProgramOwner?: boolean,
): Promise<string[]> {
  if (address === wallet)
    throw new PurserError("INVALID_INPUT", "newAuthority is this wallet itself.", "Give the address that takes over.");
  const account = await getAccount(chain, address);
  assertCanSign({ address, account, allowProgramOwner });
  return account ? [] : [`${address} holds no SOL and may never have been used. Check it: a mistake cannot be undone.`];
}

async function handOver(
  chain: Chain,
  wallet: string,
  mint: string,
  kind: AuthorityKind,
  heir: string | null,
): Promise<Step> {
  const { token, account } = await readMintAccount(chain, mint);
  if (kind === "metadata" && !embeddedMetadata(token.mint)) return handOverMetaplex(chain, wallet, mint, heir);
  assertHolds(wallet, powerOf(kind), account);
  return { instructions: [setAuthority(wallet, token, kind, heir)], intent: { authorities: [mint] } };
}

export const setTokenAuthority = defineWrite({
  name: "set_token_authority",
  title: "Hand over or give up a token's authority",
  description:
    "Hands one of this wallet's authorities over a token to another address, or gives it up for ever. Neither can be undone. To see who holds them, use inspect_address.",
  toolset: "token-admin",
  input: {
    token: fields.token("Mint address"),
    authority: z
      .enum(AUTHORITY_KINDS)
      .describe("Which one. All but mint, freeze, metadata and collection are Token-2022's"),
    newAuthority: fields.plainAddress("Address that takes it over").optional(),
    revoke: z.boolean().optional().describe("true gives it up for ever, in place of newAuthority"),
    allowProgramOwner: z.boolean().optional().describe("Allow a keyless newAuthority, such as a multisig"),
  },
  output: { token: z.string(), authority: z.string(), newAuthority: z.string().nullable() },
  examples: [
    { request: "Fix my token's supply for good.", input: { token: EXAMPLE.mint, authority: "mint", revoke: true } },
    {
      request: "Make this address the token's freeze authority.",
      input: { token: EXAMPLE.mint, authority: "freeze", newAuthority: EXAMPLE.recipient },
    },
  ],
  identity: async ({ allowProgramOwner: _, ...change }) => change,
  async plan({ authority, newAuthority = null, revoke = false, allowProgramOwner, ...input }, context) {
    if (revoke === (newAuthority !== null)) {
      throw new PurserError(
        "INVALID_INPUT",
        revoke ? "newAuthority and revoke contradict each other." : "It is not said what becomes of the authority.",
        "Give either newAuthority to hand it over, or revoke: true to give it up for ever.",
      );
    }
    const { chain } = context;
    const [wallet, mint] = await Promise.all([context.wallet(), resolveMint(chain, input.token)]);
    const [{ step, power }, warnings] = await Promise.all([
      orCoreItem(
        chain,
        mint,
        handOver(chain, wallet, mint, authority, newAuthority).then((step) => ({ step, power: powerOf(authority) })),
        async (item) => ({
          step: handOverCore(wallet, item, authority, newAuthority),
          power: item.kind === "asset" ? "update authority" : "update authority, over its text and its members,",
        }),
      ),
      newAuthority
        ? checkHeir(chain, wallet, newAuthority, allowProgramOwner)
        : [ONCE_GIVEN_UP[authority] ?? []].flat(),
    ]);
    return {
      summary: newAuthority
        ? `Hand the ${power} of ${mint} to ${newAuthority}. This cannot be undone by this wallet.`
        : `Give up the ${power} of ${mint} for ever. This cannot be undone.`,
      steps: [step],
      details: { token: mint, authority, newAuthority },
      warnings,
    };
  },
});
