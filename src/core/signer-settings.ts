import { isLoopback } from "./networks.ts";
import { badSetting, type Variables } from "./variables.ts";

/** `key` is what the service calls the wallet's key. */
interface Service<Name> {
  service: Name;
  key: string;
  baseUrl: string;
}

export interface VaultSettings extends Service<"vault"> {
  token: string;
  namespace?: string;
}

export interface TurnkeySettings extends Service<"turnkey"> {
  organizationId: string;
  apiPrivateKey: string;
}

export interface PrivySettings extends Service<"privy"> {
  appId: string;
  appSecret: string;
  authorizationKey?: string;
}

export interface KmsSettings extends Service<"aws-kms"> {
  region: string;
  credentials: { accessKeyId: string; secretAccessKey: string; sessionToken?: string };
}

export type HostedSigner = VaultSettings | TurnkeySettings | PrivySettings | KmsSettings;

const NAMES = [
  ...["PURSER_SIGNER_KEY", "VAULT_ADDR", "VAULT_TOKEN", "VAULT_NAMESPACE"],
  ...["TURNKEY_BASE_URL", "TURNKEY_ORGANIZATION_ID", "TURNKEY_API_PRIVATE_KEY"],
  ...["PRIVY_API_BASE_URL", "PRIVY_APP_ID", "PRIVY_APP_SECRET", "PRIVY_AUTHORIZATION_KEY"],
  ...["AWS_ENDPOINT_URL_KMS", "AWS_REGION", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"],
];

/** Every name is a known setting, but only the chosen service's values are judged: the rest may be another program's. */
export function readHostedSigner(variables: Variables): HostedSigner | undefined {
  for (const name of NAMES) variables.names.add(name);
  const service = variables.choice("PURSER_SIGNER", ["vault", "turnkey", "privy", "aws-kms"]);
  if (!service && variables.text("PURSER_SIGNER_KEY"))
    badSetting(
      "PURSER_SIGNER_KEY",
      "is set without PURSER_SIGNER",
      "Set both or neither, so that the wallet is certain.",
    );
  if (!service) return undefined;

  const missing = (name: string): never => badSetting(name, "is not set", `PURSER_SIGNER=${service} needs it.`);
  const text = (name: string): string => variables.text(name) ?? missing(name);
  const secret = (name: string): string => variables.secret(name) ?? missing(name);
  const url = (name: string, otherwise?: string): string => {
    const base = variables.baseUrl(name) ?? otherwise ?? missing(name);
    const { protocol, hostname } = new URL(base);
    if (protocol === "https:" || isLoopback(hostname)) return base;
    badSetting(name, "would carry the signer's credentials in the clear", "Start it with https://.");
  };

  const key = text("PURSER_SIGNER_KEY");
  switch (service) {
    case "vault":
      return {
        service,
        key,
        baseUrl: url("VAULT_ADDR"),
        token: secret("VAULT_TOKEN"),
        namespace: variables.text("VAULT_NAMESPACE"),
      };
    case "turnkey":
      return {
        service,
        key,
        baseUrl: url("TURNKEY_BASE_URL", "https://api.turnkey.com"),
        organizationId: text("TURNKEY_ORGANIZATION_ID"),
        apiPrivateKey: secret("TURNKEY_API_PRIVATE_KEY"),
      };
    case "privy":
      return {
        service,
        key,
        baseUrl: url("PRIVY_API_BASE_URL", "https://api.privy.io"),
        appId: text("PRIVY_APP_ID"),
        appSecret: secret("PRIVY_APP_SECRET"),
        authorizationKey: variables.secret("PRIVY_AUTHORIZATION_KEY"),
      };
    case "aws-kms": {
      const region = text("AWS_REGION");
      if (!/^[a-z\d-]+$/.test(region)) badSetting("AWS_REGION", "is not a region", "Write it like eu-west-1.");
      const credentials = {
        accessKeyId: secret("AWS_ACCESS_KEY_ID"),
        secretAccessKey: secret("AWS_SECRET_ACCESS_KEY"),
        sessionToken: variables.secret("AWS_SESSION_TOKEN"),
      };
      const baseUrl = url("AWS_ENDPOINT_URL_KMS", `https://kms.${region}.amazonaws.com`);
      return { service, key, baseUrl, region, credentials };
    }
  }
}
