import { createHash } from "node:crypto";
import { PublicKey, TransactionMessage, VersionedTransaction } from "@solana/web3.js";
import { z } from "zod";
import { decodeWire } from "../../chain/history/decode-transaction.ts";
import { getLookupTables } from "../../chain/lookup-tables.ts";
import type { Chain, Cluster } from "../../chain/rpc/connection.ts";
import { PurserError } from "../../core/errors.ts";
import { quoteStranger } from "../../core/untrusted.ts";
import { parseJson, quoteUrl, type WebReply } from "../web/fetch-public.ts";
import { chainId } from "../web/offer.ts";
import { type Asked, linkedAction, pressButton } from "./choose-button.ts";
import { actionOfPage, type Fetch, type PayLink } from "./link.ts";

const metadata = z.object({
  type: z.string().nullish(),
  title: z.string().nullish(),
  label: z.string().nullish(),
  disabled: z.boolean().nullish(),
  error: z.object({ message: z.string() }).nullish(),
  links: z.object({ actions: z.array(linkedAction).nullish() }).nullish(),
});

const posted = z.object({
  transaction: z.string().nullish(),
  message: z.string().nullish(),
  links: z.object({ next: z.unknown().optional() }).nullish(),
});

export interface ServerTransaction {
  transaction: Uint8Array;
  /** The server that built it. */
  url: URL;
  /** Equal wherever the server that answers is asked the same thing, however the link was written. */
  linkId: string;
  /** The same of the address that redirected to it, which may lead to a new one each time. */
  viaLinkId?: string;
  /** Strangers' text. */
  label?: string;
  message?: string;
  /** The Action goes on after this transaction. */
  hasNext: boolean;
}

/** An unsigned transaction names no network, and one meant for devnet would move real money on mainnet. */
function assertOwnNetwork({ header }: WebReply, cluster: Cluster): void {
  const named = header("x-blockchain-ids");
  const own = [chainId(cluster), `solana:${cluster.network}`];
  if (!named || named.split(",").some((id) => own.includes(id.trim()))) return;
  const problem = `This link is for network ${quoteStranger(named, 100)}, and this wallet is on ${cluster.network}.`;
  throw new PurserError("UNSUPPORTED", problem, "Ask for a link on the wallet's network.");
}

function refusedBy({ request, status }: WebReply, what: string, said?: string | null): PurserError {
  const problem = `${quoteUrl(request.url)} ${what} (HTTP ${status})${said ? `: ${quoteStranger(said, 200)}` : ""}.`;
  return new PurserError(status >= 500 ? "UPSTREAM_UNAVAILABLE" : "UNSUPPORTED", problem, "Check the link.");
}

/** Both specifications make the wallet the fee payer of a transaction that nobody has signed. */
async function paidBy(chain: Chain, wallet: string, wire: Uint8Array): Promise<Uint8Array> {
  const { signatures, ownKeys, lookups, version } = decodeWire(wire);
  if (signatures.some(Boolean) || ownKeys[0] === wallet || version === 1) return wire;
  const addresses = lookups.map(({ lookupTableAddress }) => lookupTableAddress);
  const tables = await getLookupTables(chain, addresses);
  try {
    const { message } = VersionedTransaction.deserialize(wire);
    const draft = TransactionMessage.decompile(message, { addressLookupTableAccounts: tables });
    draft.payerKey = new PublicKey(wallet);
    return new VersionedTransaction(draft.compileToV0Message(tables)).serialize();
  } catch {
    // The inspection says what is wrong with it.
    return wire;
  }
}

/** Asks a Solana Pay or Actions server for its transaction. The server learns the wallet's address. */
export async function requestTransaction(
  { kind, url: written }: PayLink & { url: string },
  asked: Asked,
  { chain, wallet, fetch }: { chain: Chain; wallet: string; fetch: Fetch },
): Promise<ServerTransaction> {
  const cluster = await chain.cluster();
  const url = kind === "website" ? await actionOfPage(new URL(written), fetch) : new URL(written);
  const page = await fetch({ url, method: "GET" });
  assertOwnNetwork(page, cluster);
  const about = page.status === 200 ? metadata.safeParse(parseJson(page.text)).data : undefined;
  // A Solana Pay server need not describe itself.
  if (kind !== "request" && !about?.title) throw refusedBy(page, "is not a Solana Action");
  if (about?.disabled || about?.type === "completed") throw refusedBy(page, "is closed", about.error?.message);
  const buttons = about?.links?.actions;
  const pressed = buttons?.length ? pressButton(buttons, asked, page.request.url) : undefined;

  const body = JSON.stringify({ account: wallet, data: pressed?.data });
  const endpoint = pressed?.url ?? url;
  const reply = await fetch({ url: endpoint, method: "POST", body });
  assertOwnNetwork(reply, cluster);
  const { transaction, message, links } = posted.safeParse(parseJson(reply.text)).data ?? {};
  if (reply.status >= 300 || !transaction) throw refusedBy(reply, "gave no transaction", message);
  const idOf = ({ href }: URL): string => createHash("sha256").update(`${href} ${body}`).digest("hex").slice(0, 16);
  return {
    transaction: await paidBy(chain, wallet, Buffer.from(transaction, "base64")),
    url: reply.request.url,
    linkId: idOf(reply.request.url),
    viaLinkId: endpoint.href === reply.request.url.href ? undefined : idOf(endpoint),
    label: [about?.title, pressed?.label ?? about?.label].filter(Boolean).join(": ") || undefined,
    message: message ?? undefined,
    hasNext: !!links?.next,
  };
}
