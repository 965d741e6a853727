import {
  ASSOCIATED_TOKEN_PROGRAM_ID,
  createCloseAccountInstruction,
  createSyncNativeInstruction,
} from "@solana/spl-token";
import {
  type AddressLookupTableAccount,
  ComputeBudgetProgram,
  PublicKey,
  type TransactionInstruction,
} from "@solana/web3.js";
import { getLookupTables } from "../../chain/lookup-tables.ts";
import type { Chain } from "../../chain/rpc/connection.ts";
import { WRAPPED_SOL } from "../../core/known-tokens.ts";
import { TOKEN_PROGRAM, TOKEN_PROGRAMS } from "../../core/programs.ts";
import { solTransfer } from "../system/sol-transfer.ts";
import { openTokenAccount } from "../token/open-token-account.ts";
import { associatedAddress } from "../token/token-accounts.ts";
import type { Build } from "./build.ts";
import { refuseReply, type SwapOrder } from "./quote.ts";
import { decodeRoute } from "./route-instruction.ts";

/** Each can cost the wallet rent. */
const MOST_STOPOVERS = 3;

/** An order with the wallet's own accounts, as we derived them. */
export interface WalletOrder extends SwapOrder {
  wallet: string;
  source: string;
  destination: string;
}

function checkRoute({ route: instruction, expected }: Build, order: WalletOrder): void {
  const route = decodeRoute(instruction);
  if (!route) refuseReply(`its swap instruction, for program ${instruction.programId}, is not one that we can read`);
  const terms: [name: string, found: unknown, wanted: unknown][] = [
    ["input amount", route.amount, order.amount],
    ["quoted output", route.expected, expected],
    ["slippage in bps", route.slippageBps, order.slippageBps],
    ["platform fee in bps", route.platformFeeBps, 0],
    ["fee on any surplus in bps", route.positiveSlippageBps, 0],
    ["user", route.user, order.wallet],
    ["input mint", route.inputMint, order.inputMint],
    ["output mint", route.outputMint, order.outputMint],
    ["source", route.source, order.source],
    ["destination", route.destination, order.destination],
  ];
  for (const [name, found, wanted] of terms)
    if (found !== wanted) refuseReply(`the instruction's ${name} is ${found}, not ${wanted}`);
  const other = instruction.keys.find(({ isSigner, pubkey }) => isSigner && pubkey.toBase58() !== order.wallet);
  if (other) refuseReply(`it needs a signature from ${other.pubkey}`);
}

const spelling = ({ programId, keys, data }: TransactionInstruction): string =>
  [programId, ...keys.map(({ pubkey }) => pubkey), data.toString("hex")].join();

/** The mint, if this opens the wallet's own associated account for it and the route uses that account. */
function mintOpened(instruction: TransactionInstruction, { route }: Build, wallet: string): string | undefined {
  const [, account, , address = "", , program = ""] = instruction.keys.map(({ pubkey }) => pubkey.toBase58());
  if (!instruction.programId.equals(ASSOCIATED_TOKEN_PROGRAM_ID)) return undefined;
  if (!TOKEN_PROGRAMS.includes(program)) return undefined;
  const isOurs = spelling(instruction) === spelling(openTokenAccount(wallet, wallet, { address, program }));
  return isOurs && route.keys.some(({ pubkey }) => pubkey.toBase58() === account) ? address : undefined;
}

function writesToAccountOf(mint: string, { route }: Build, wallet: string): boolean {
  const accounts = TOKEN_PROGRAMS.map((program) => associatedAddress(wallet, mint, program));
  return route.keys.some(({ pubkey, isWritable }) => isWritable && accounts.includes(pubkey.toBase58()));
}

function wrappingSpellings({ wallet, inputMint, amount }: WalletOrder): string[] {
  const wrapped = associatedAddress(wallet, WRAPPED_SOL, TOKEN_PROGRAM);
  const [account, owner] = [new PublicKey(wrapped), new PublicKey(wallet)];
  return [
    ...(inputMint === WRAPPED_SOL ? [solTransfer(wallet, wrapped, amount)] : []),
    createSyncNativeInstruction(account),
    createCloseAccountInstruction(account, owner, owner),
  ].map(spelling);
}

/**
 * Refuses a build that is not exactly the order. Only its swap instruction will be signed, but a reply with
 * anything unexplained beside that is not to be trusted. Gives the mints that the route passes through in the
 * wallet's own accounts.
 */
export function checkBuild(build: Build, order: WalletOrder): string[] {
  checkRoute(build, order);
  const wrapping = wrappingSpellings(order);
  // A reply need not open an account that the wallet already has.
  const stopovers = new Set(build.hopMints.filter((mint) => writesToAccountOf(mint, build, order.wallet)));
  for (const instruction of build.others) {
    const mint = mintOpened(instruction, build, order.wallet);
    if (mint) stopovers.add(mint);
    else if (!instruction.programId.equals(ComputeBudgetProgram.programId) && !wrapping.includes(spelling(instruction)))
      refuseReply(`it has an instruction for program ${instruction.programId} that the swap does not need`);
  }
  stopovers.delete(order.inputMint);
  stopovers.delete(order.outputMint);
  if (stopovers.size > MOST_STOPOVERS) refuseReply(`it opens accounts for ${stopovers.size} other tokens`);
  return [...stopovers];
}

/** The build's lookup tables as the chain holds them. One may have grown since Jupiter read it. */
export async function checkedTables(chain: Chain, { tables }: Build): Promise<AddressLookupTableAccount[]> {
  const found = await getLookupTables(chain, Object.keys(tables));
  for (const { key, state } of found) {
    if (tables[key.toBase58()]?.some((claimed, index) => claimed !== state.addresses[index]?.toBase58()))
      refuseReply(`lookup table ${key} does not hold what the reply says`);
  }
  return found.filter((table) => table.isActive());
}
