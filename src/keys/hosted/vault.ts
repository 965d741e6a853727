import { base58 } from "@scure/base";
import { z } from "zod";
import type { VaultSettings } from "../../core/signer-settings.ts";
import type { Signer } from "../../spend/signer.ts";
import { askProvider, type Provider, refusal } from "./request.ts";

const VAULT: Provider = { name: "Vault", settings: "VAULT_ADDR and VAULT_TOKEN" };
/** Rotation makes a new key, which would be another wallet, so the first version always signs. */
const KEY_VERSION = 1;

const keySchema = z.object({
  type: z.literal("ed25519"),
  keys: z.object({ [KEY_VERSION]: z.object({ public_key: z.base64().length(44) }) }),
});
const signedSchema = z.object({ data: z.object({ signature: z.string() }) });

/** The key is `NAME` in the engine mounted at `transit`, or `MOUNT/NAME`. */
export async function openVault({ baseUrl, key, token, namespace }: VaultSettings): Promise<Signer> {
  const parts = key.split("/").map(encodeURIComponent);
  const [mount, name] = [parts.slice(0, -1).join("/") || "transit", parts.at(-1)];
  const urlOf = (operation: string): URL => new URL(`${baseUrl}/v1/${mount}/${operation}/${name}`);
  const headers = { "x-vault-token": token, ...(namespace && { "x-vault-namespace": namespace }) };

  const { data } = await askProvider(VAULT, { url: urlOf("keys"), headers }, z.object({ data: z.unknown() }));
  const found = keySchema.safeParse(data).data;
  if (!found) throw refusal(VAULT, "has no first version of an ed25519 key under that name");
  return {
    address: base58.encode(Buffer.from(found.keys[KEY_VERSION].public_key, "base64")),
    signsVersion1: true,
    async sign(message, options) {
      const body = JSON.stringify({ input: Buffer.from(message).toString("base64"), key_version: KEY_VERSION });
      const { data } = await askProvider(VAULT, { url: urlOf("sign"), headers, body, ...options }, signedSchema);
      return Buffer.from(data.signature.replace(/^vault:v\d+:/, ""), "base64");
    },
  };
}
