import { z } from "zod";
import type { Chain } from "../../chain/rpc/connection.ts";
import { type Amount, sum } from "../../core/amounts.ts";
import { PurserError } from "../../core/errors.ts";
import { quoteStranger } from "../../core/untrusted.ts";
import type { Plan, Step } from "../../spend/plan.ts";
import { assertWhole, concernsOver, heldAsset, orCoreItem } from "../../tools/metaplex/core/handling.ts";
import { burnAsset } from "../../tools/metaplex/core/instructions.ts";
import { burnProgrammable } from "../../tools/metaplex/instructions.ts";
import { STANDARDS } from "../../tools/metaplex/metadata-layout.ts";
import { findProgrammableNft } from "../../tools/metaplex/programmable.ts";
import { assertNotPaused, resolveMint } from "../../tools/token/admin/administer.ts";
import { burnFrom } from "../../tools/token/admin/supply.ts";
import { getTokenAccounts } from "../../tools/token/token-accounts.ts";
import { drawFrom } from "../../tools/token/token-transfer.ts";
import { formatTokens, tokenLabel, toTokenUnits, withToken } from "../../tools/token/tokens.ts";
import { defineWrite } from "../define.ts";
import { EXAMPLE } from "../examples.ts";
import * as fields from "../fields.ts";

type Burning = Plan<{ token: string; amount: string }>;

const burnOne = (token: string, name: string, burn: Step["instructions"][number]): Burning => ({
  summary: `Burn the NFT ${quoteStranger(name)} (${token}). This cannot be undone.`,
  steps: [{ instructions: [burn], intent: { spends: { [token]: 1n } } }],
  details: { token, amount: "1" },
});

async function burnMinted(chain: Chain, wallet: string, mint: string, asked: Amount): Promise<Burning> {
  const [token, held] = await withToken(chain, mint, getTokenAccounts(chain, wallet, { mint }));
  if (held.some(({ state }) => state.isNative))
    throw new PurserError(
      "INVALID_INPUT",
      "Wrapped SOL cannot be burnt.",
      "Use unwrap_sol (toolset token-admin) to turn it into SOL.",
    );
  assertNotPaused(token);
  const programmable = await findProgrammableNft(chain, held);
  if (programmable) {
    const { metadata } = programmable;
    assertWhole(asked);
    if (metadata.tokenStandard === STANDARDS.programmablePrint)
      throw new PurserError(
        "UNSUPPORTED",
        "Purser cannot burn a print of a programmable NFT.",
        "Use Metaplex's own tools.",
      );
    return burnOne(mint, metadata.name, burnProgrammable(programmable.held, metadata));
  }
  const draws = drawFrom(held, asked.isAll ? "all" : toTokenUnits(asked, token), token);
  const units = sum(draws.map((draw) => draw.units));
  const amount = formatTokens(units, token);
  return {
    summary: `Burn ${amount} ${tokenLabel(token)}. This cannot be undone.`,
    steps: [{ instructions: burnFrom(wallet, token, draws), intent: { spends: { [mint]: units } } }],
    details: { token: mint, amount },
  };
}

export const burnTokens = defineWrite({
  name: "burn_tokens",
  title: "Burn tokens",
  description:
    "Destroys tokens or an NFT that this wallet holds, for ever. To sell or send them, use swap or transfer.",
  toolset: "tokens",
  input: {
    token: fields.token("Mint address"),
    amount: fields.amount('Whole tokens as decimal text, or "all"'),
  },
  output: { token: z.string(), amount: z.string() },
  examples: [{ request: "Burn 100 of this token.", input: { token: EXAMPLE.mint, amount: "100" } }],
  async plan(input, context) {
    const { chain } = context;
    const [wallet, mint] = await Promise.all([context.wallet(), resolveMint(chain, input.token)]);
    return orCoreItem(chain, mint, burnMinted(chain, wallet, mint, input.amount), async (item) => {
      const asset = heldAsset(wallet, item, input.amount);
      return { ...burnOne(mint, asset.name, burnAsset(wallet, asset)), concerns: await concernsOver(chain, asset) };
    });
  },
});
