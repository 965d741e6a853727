import {
  getEpochFee,
  getNonTransferable,
  getPausableConfig,
  getTransferFeeConfig,
  type TransferFee,
} from "@solana/spl-token";
import { rpcAddress } from "../../chain/accounts.ts";
import type { Chain } from "../../chain/rpc/connection.ts";
import { formatAmount, sum } from "../../core/amounts.ts";
import { concentration, type Finding, worstFirst } from "../finding.ts";
import { mintAuthorities } from "./authorities.ts";
import { formatTokens, opensFrozen, type Token, transferHookOf } from "./tokens.ts";

const STEEP_FEE_BPS = 1000;

/** What the holder of each power can do to a token's owners. */
const POWERS: [power: string, level: Finding["level"], can: string][] = [
  ["permanent delegate", "danger", "take or burn tokens from any holder"],
  ["mint authority", "warning", "mint more at any time"],
  ["freeze authority", "warning", "freeze any holder's tokens, so that they cannot be sold"],
  ["pause authority", "warning", "stop all transfers"],
  ["transfer fee authority", "warning", "raise the transfer fee as far as 100%"],
  ["transfer hook authority", "warning", "choose a program that must approve every transfer"],
  ["scale authority", "info", "change the amounts that wallets show"],
  ["interest rate authority", "info", "change the interest that wallets show"],
  ["close authority", "info", "close the mint when its supply is zero, and remake it with other rules"],
];

const onChain = (level: Finding["level"], message: string): Finding => ({ level, message, source: "chain" });

function transferFees(token: Token): Finding[] {
  const config = getTransferFeeConfig(token.mint);
  if (!config) return [];
  const describe = (when: string, { transferFeeBasisPoints: bps, maximumFee }: TransferFee): Finding[] => {
    if (bps === 0 || maximumFee === 0n) return [];
    const cap = maximumFee < token.mint.supply ? `, up to ${formatTokens(maximumFee, token)} tokens` : "";
    const message = `${when} transfer fee of ${formatAmount(BigInt(bps), 2)}%${cap}.`;
    return [onChain(bps >= STEEP_FEE_BPS ? "danger" : "warning", message)];
  };
  const next = config.newerTransferFee;
  return [
    ...describe("Every transfer loses a", getEpochFee(config, token.clock.epoch)),
    ...(next.epoch > token.clock.epoch ? describe(`From epoch ${next.epoch} there is a`, next) : []),
  ];
}

function restrictions(token: Token): Finding[] {
  const [{ mint }, hook] = [token, transferHookOf(token)];
  return [
    getPausableConfig(mint)?.paused && onChain("danger", "All transfers are paused now."),
    getNonTransferable(mint) && onChain("danger", "The token is non-transferable: it can never be sent or sold."),
    opensFrozen(token) && onChain("danger", "New holders' accounts start frozen, until the issuer thaws them."),
    hook && onChain("warning", `A transfer hook, the program ${hook.toBase58()}, can refuse any transfer.`),
  ].flatMap((finding) => finding || []);
}

/** What a mint's own account allows to happen to its holders, worst first. It asks the node nothing. */
export function tokenRisks(token: Token): Finding[] {
  const held = mintAuthorities(token.mint);
  const powers = POWERS.flatMap(([power, level, can]) =>
    held[power] ? onChain(level, `The ${power} ${held[power]} can ${can}.`) : [],
  );
  return worstFirst([...restrictions(token), ...transferFees(token), ...powers]);
}

/** `metadata` is undefined for a token that has none. */
export function metadataRisks(metadata: { mutable: boolean; updateAuthority: string | null } | undefined): Finding[] {
  if (!metadata) return [onChain("info", "The token has no name or symbol on the chain.")];
  if (!metadata.mutable) return [];
  return [onChain("info", `The metadata is mutable: ${metadata.updateAuthority} can change the name and picture.`)];
}

/** Many nodes refuse this request, and then it throws. */
export async function holderRisks(chain: Chain, { address, mint }: Token): Promise<Finding[]> {
  if (mint.supply === 0n) return [];
  const { value } = await chain.rpc.getTokenLargestAccounts(rpcAddress(address)).send();
  const amounts = value.map(({ amount }) => BigInt(amount)).sort((a, b) => Number(b - a));
  return [concentration(Number((sum(amounts.slice(0, 10)) * 10_000n) / mint.supply) / 100, "chain")];
}
