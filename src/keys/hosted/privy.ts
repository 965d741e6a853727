import { createPrivateKey, type KeyObject, sign } from "node:crypto";
import { z } from "zod";
import { isAddress } from "../../core/address.ts";
import { keepSecret } from "../../core/secrets.ts";
import type { PrivySettings } from "../../core/signer-settings.ts";
import { badSetting } from "../../core/variables.ts";
import type { Signer } from "../../spend/signer.ts";
import { askProvider, type Provider, refusal } from "./request.ts";
import { signAsTransaction } from "./whole-transaction.ts";

const PRIVY: Provider = { name: "Privy", settings: "PRIVY_APP_ID, PRIVY_APP_SECRET and PRIVY_AUTHORIZATION_KEY" };

const walletSchema = z.object({ address: z.string(), chain_type: z.string() });
const signedSchema = z.object({ data: z.object({ signed_transaction: z.base64() }) });

function readAuthorizationKey(written: string): KeyObject {
  const base64 = written.replace(/^wallet-auth:/, "");
  keepSecret(base64);
  try {
    return createPrivateKey({ key: Buffer.from(base64, "base64"), format: "der", type: "pkcs8" });
  } catch {
    badSetting("PRIVY_AUTHORIZATION_KEY", "is not a private key", "Copy it whole from Privy's dashboard.");
  }
}

export async function openPrivy({ baseUrl, key, appId, appSecret, authorizationKey }: PrivySettings): Promise<Signer> {
  const owner = authorizationKey ? readAuthorizationKey(authorizationKey) : undefined;
  const basic = Buffer.from(`${appId}:${appSecret}`).toString("base64");
  keepSecret(basic);
  const app = { "privy-app-id": appId };
  const headers = { ...app, authorization: `Basic ${basic}` };
  const wallet = `${baseUrl}/v1/wallets/${encodeURIComponent(key)}`;

  const { address, chain_type } = await askProvider(PRIVY, { url: new URL(wallet), headers }, walletSchema);
  if (chain_type !== "solana" || !isAddress(address)) throw refusal(PRIVY, "has no Solana wallet under that id");

  async function signTransaction(unsigned: Buffer, signal: AbortSignal | undefined): Promise<Buffer> {
    const url = new URL(`${wallet}/rpc`);
    // Privy checks the signature over canonical JSON (RFC 8785), so every object's keys are in alphabetical order.
    const body = {
      method: "signTransaction",
      params: { encoding: "base64", transaction: unsigned.toString("base64") },
    };
    const payload = Buffer.from(JSON.stringify({ body, headers: app, method: "POST", url, version: 1 }));
    const consent = owner && { "privy-authorization-signature": sign("sha256", payload, owner).toString("base64") };
    const request = { url, headers: { ...headers, ...consent }, body: JSON.stringify(body), signal };
    return Buffer.from((await askProvider(PRIVY, request, signedSchema)).data.signed_transaction, "base64");
  }

  return {
    address,
    signsOnlyTransactions: true,
    sign: (message, options) =>
      signAsTransaction(address, message, (unsigned) => signTransaction(unsigned, options?.signal)),
  };
}
