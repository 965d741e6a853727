import { base58 } from "@scure/base";
import { AwsV4Signer } from "aws4fetch";
import { z } from "zod";
import type { KmsSettings } from "../../core/signer-settings.ts";
import type { Signer } from "../../spend/signer.ts";
import { askProvider, type Provider, refusal } from "./request.ts";

const KMS: Provider = { name: "AWS KMS", settings: "AWS_REGION and the AWS credentials" };
const KEY_SPEC = "ECC_NIST_EDWARDS25519";

const keySchema = z.object({ KeySpec: z.string(), PublicKey: z.base64() });
const signedSchema = z.object({ Signature: z.base64() });

/** Credentials come from the settings alone: no profile is read, and no metadata service is asked. */
export async function openKms({ baseUrl, key, region, credentials }: KmsSettings): Promise<Signer> {
  async function call<T>(action: string, input: object, schema: z.ZodType<T>, signal?: AbortSignal): Promise<T> {
    const body = JSON.stringify({ KeyId: key, ...input });
    const { url, headers } = await new AwsV4Signer({
      ...credentials,
      service: "kms",
      region,
      url: `${baseUrl}/`,
      headers: { "content-type": "application/x-amz-json-1.1", "x-amz-target": `TrentService.${action}` },
      allHeaders: true,
      body,
    }).sign();
    return askProvider(KMS, { url, headers: Object.fromEntries(headers), body, signal }, schema);
  }

  const { KeySpec, PublicKey } = await call("GetPublicKey", {}, keySchema);
  if (KeySpec !== KEY_SPEC) throw refusal(KMS, `has a key there whose spec is not ${KEY_SPEC}`);
  return {
    // A DER public key ends with the key's own bytes.
    address: base58.encode(Buffer.from(PublicKey, "base64").subarray(-32)),
    // It signs any bytes, up to 4,096.
    signsVersion1: true,
    async sign(message, options) {
      const Message = Buffer.from(message).toString("base64");
      const input = { Message, MessageType: "RAW", SigningAlgorithm: "ED25519_SHA_512" };
      return Buffer.from((await call("Sign", input, signedSchema, options?.signal)).Signature, "base64");
    },
  };
}
