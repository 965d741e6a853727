import { createECDH, createPrivateKey, sign } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { isAddress } from "../../core/address.ts";
import type { TurnkeySettings } from "../../core/signer-settings.ts";
import { badSetting } from "../../core/variables.ts";
import type { Signer } from "../../spend/signer.ts";
import { askProvider, type Provider, refusal } from "./request.ts";
import { signAsTransaction } from "./whole-transaction.ts";

const TURNKEY: Provider = { name: "Turnkey", settings: "TURNKEY_ORGANIZATION_ID and TURNKEY_API_PRIVATE_KEY" };
const UNDER_WAY = ["ACTIVITY_STATUS_CREATED", "ACTIVITY_STATUS_PENDING"];
const POLL_MS = 250;

const activitySchema = z.object({
  activity: z.object({
    id: z.string(),
    status: z.string().regex(/^[A-Z_]{1,60}$/),
    result: z.object({ signTransactionResult: z.object({ signedTransaction: z.hex() }).nullish() }).nullish(),
  }),
});

/** Makes the `X-Stamp` header: the API key's P-256 signature of a request's body. */
function stamperOf(apiPrivateKey: string): (body: string) => string {
  if (!/^[\da-f]{64}$/i.test(apiPrivateKey))
    badSetting("TURNKEY_API_PRIVATE_KEY", "is not 64 hex digits", "Give the private half of a P-256 API key.");
  const [curve, scalar] = [createECDH("prime256v1"), Buffer.from(apiPrivateKey, "hex")];
  curve.setPrivateKey(scalar);
  const point = curve.getPublicKey();
  const [d, x, y] = [scalar, point.subarray(1, 33), point.subarray(33)].map((bytes) => bytes.toString("base64url"));
  const key = createPrivateKey({ format: "jwk", key: { kty: "EC", crv: "P-256", d, x, y } });
  const publicKey = curve.getPublicKey("hex", "compressed");
  return (body) => {
    const signature = sign("sha256", Buffer.from(body), key).toString("hex");
    const stamp = { publicKey, scheme: "SIGNATURE_SCHEME_TK_API_P256", signature };
    return Buffer.from(JSON.stringify(stamp)).toString("base64url");
  };
}

export async function openTurnkey(settings: TurnkeySettings): Promise<Signer> {
  const { baseUrl, key: address, organizationId, apiPrivateKey } = settings;
  if (!isAddress(address)) badSetting("PURSER_SIGNER_KEY", "is not an address", "Give the Solana account's address.");
  const stamp = stamperOf(apiPrivateKey);

  function call<T>(path: string, input: object, schema: z.ZodType<T>, signal?: AbortSignal): Promise<T> {
    const [url, body] = [new URL(`${baseUrl}/public/v1/${path}`), JSON.stringify({ organizationId, ...input })];
    return askProvider(TURNKEY, { url, headers: { "x-stamp": stamp(body) }, body, signal }, schema);
  }

  async function signTransaction(unsigned: Buffer, signal: AbortSignal | undefined): Promise<Buffer> {
    const request = {
      type: "ACTIVITY_TYPE_SIGN_TRANSACTION_V2",
      timestampMs: String(Date.now()),
      parameters: { signWith: address, type: "TRANSACTION_TYPE_SOLANA", unsignedTransaction: unsigned.toString("hex") },
    };
    let { activity } = await call("submit/sign_transaction", request, activitySchema, signal);
    while (UNDER_WAY.includes(activity.status)) {
      await sleep(POLL_MS, undefined, { signal });
      ({ activity } = await call("query/get_activity", { activityId: activity.id }, activitySchema, signal));
    }
    const signed = activity.result?.signTransactionResult?.signedTransaction;
    if (!signed) throw refusal(TURNKEY, `did not sign (${activity.status})`);
    return Buffer.from(signed, "hex");
  }

  // So that doctor finds a wrong API key before a payment does.
  await call("query/whoami", {}, z.object({ organizationId: z.string() }));
  return {
    address,
    signsOnlyTransactions: true,
    sign: (message, options) =>
      signAsTransaction(address, message, (unsigned) => signTransaction(unsigned, options?.signal)),
  };
}
