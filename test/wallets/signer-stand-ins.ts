import assert from "node:assert/strict";
import { createHash, createHmac, generateKeyPairSync, randomBytes, sign, verify } from "node:crypto";
import { base58 } from "@scure/base";
import { getTransactionDecoder, getTransactionEncoder } from "@solana/transactions";
import { serveLoopback } from "../support/loopback.ts";

const randomHex = () => randomBytes(20).toString("hex");
const newP256 = () => generateKeyPairSync("ec", { namedCurve: "P-256" });
const sha256 = (text) => createHash("sha256").update(text).digest("hex");

/** RFC 8785, for JSON without fractions. */
const canonical = (value) =>
  JSON.stringify(value, (_, item) =>
    item?.constructor === Object ? Object.fromEntries(Object.entries(item).sort(([a], [b]) => (a < b ? -1 : 1))) : item,
  );

function signTransaction(wallet, wire) {
  const { messageBytes, signatures } = getTransactionDecoder().decode(wire);
  assert(wallet.address in signatures, "the wallet is not a signer");
  const signed = { messageBytes, signatures: { ...signatures, [wallet.address]: wallet.sign(messageBytes) } };
  return Buffer.from(getTransactionEncoder().encode(signed));
}

function turnkey(wallet) {
  const { publicKey, privateKey } = newP256();
  const [d, x, y] = ["d", "x", "y"].map((part) => Buffer.from(privateKey.export({ format: "jwk" })[part], "base64url"));
  const organizationId = randomHex();
  const results = new Map();
  function answer({ method, url, headers }, text) {
    assert.match(headers["x-stamp"], /^[\w-]+$/);
    const { signature, ...stamp } = JSON.parse(Buffer.from(headers["x-stamp"], "base64url"));
    const compressed = `0${2 + (y[31] & 1)}${x.toString("hex")}`;
    assert.deepEqual(stamp, { publicKey: compressed, scheme: "SIGNATURE_SCHEME_TK_API_P256" });
    assert(verify("sha256", Buffer.from(text), publicKey, Buffer.from(signature, "hex")), "bad stamp");
    const body = JSON.parse(text);
    assert.deepEqual([method, body.organizationId], ["POST", organizationId]);
    if (url === "/public/v1/query/whoami") return { organizationId };
    if (url === "/public/v1/query/get_activity") return { activity: results.get(body.activityId) };
    assert.deepEqual([url, body.type], ["/public/v1/submit/sign_transaction", "ACTIVITY_TYPE_SIGN_TRANSACTION_V2"]);
    assert.match(body.timestampMs, /^\d{13}$/);
    const { unsignedTransaction, ...rest } = body.parameters;
    assert.deepEqual(rest, { signWith: wallet.address, type: "TRANSACTION_TYPE_SOLANA" });
    const signedTransaction = signTransaction(wallet, Buffer.from(unsignedTransaction, "hex")).toString("hex");
    const id = randomHex();
    results.set(id, {
      id,
      status: "ACTIVITY_STATUS_COMPLETED",
      result: { signTransactionResult: { signedTransaction } },
    });
    return { activity: { id, status: "ACTIVITY_STATUS_PENDING", result: null } };
  }
  const settings = { PURSER_SIGNER_KEY: wallet.address, TURNKEY_ORGANIZATION_ID: organizationId };
  return { answer, urlSetting: "TURNKEY_BASE_URL", settings, secrets: { TURNKEY_API_PRIVATE_KEY: d.toString("hex") } };
}

function privy(wallet) {
  const [id, appId, appSecret, owner] = [randomHex(), randomHex(), randomHex(), newP256()];
  function answer({ method, url, headers }, text) {
    assert.equal(headers["privy-app-id"], appId);
    assert(headers.authorization === `Basic ${btoa(`${appId}:${appSecret}`)}`, "Invalid app ID or app secret");
    if (`${method} ${url}` === `GET /v1/wallets/${id}`) return { id, address: wallet.address, chain_type: "solana" };
    assert.deepEqual([method, url, headers["content-type"]], ["POST", `/v1/wallets/${id}/rpc`, "application/json"]);
    const body = JSON.parse(text);
    const payload = {
      version: 1,
      method,
      url: `http://${headers.host}${url}`,
      body,
      headers: { "privy-app-id": appId },
    };
    const signature = Buffer.from(headers["privy-authorization-signature"], "base64");
    assert(verify("sha256", Buffer.from(canonical(payload)), owner.publicKey, signature), "bad authorization");
    assert.deepEqual([body.method, body.params.encoding], ["signTransaction", "base64"]);
    const signed = signTransaction(wallet, Buffer.from(body.params.transaction, "base64"));
    return { method: body.method, data: { signed_transaction: signed.toString("base64"), encoding: "base64" } };
  }
  const key = `wallet-auth:${owner.privateKey.export({ format: "der", type: "pkcs8" }).toString("base64")}`;
  const secrets = { PRIVY_APP_SECRET: appSecret, PRIVY_AUTHORIZATION_KEY: key };
  return {
    answer,
    urlSetting: "PRIVY_API_BASE_URL",
    settings: { PURSER_SIGNER_KEY: id, PRIVY_APP_ID: appId },
    secrets,
  };
}

/** AWS's Signature Version 4, worked out apart from the library that the product uses. */
function checkSigV4({ method, url, headers }, text, secrets) {
  const form = /^AWS4-HMAC-SHA256 Credential=(\w+)\/(\S+), ?SignedHeaders=(\S+), ?Signature=(\w+)$/;
  const [, keyId, scope, signed, signature] = form.exec(headers.authorization);
  const [date, names] = [headers["x-amz-date"], signed.split(";")];
  assert.deepEqual([keyId, scope], [secrets.AWS_ACCESS_KEY_ID, `${date.slice(0, 8)}/eu-west-1/kms/aws4_request`]);
  assert.equal(headers["x-amz-security-token"], secrets.AWS_SESSION_TOKEN);
  for (const name of Object.keys(headers)) assert(names.includes(name) || !/^(host$|x-amz-)/.test(name), name);
  const request = [method, url, "", ...names.map((name) => `${name}:${headers[name]}`), "", signed, sha256(text)];
  const toSign = ["AWS4-HMAC-SHA256", date, scope, sha256(request.join("\n"))].join("\n");
  const hmac = (key, part) => createHmac("sha256", key).update(part).digest();
  const expected = [...scope.split("/"), toSign].reduce(hmac, `AWS4${secrets.AWS_SECRET_ACCESS_KEY}`);
  assert(signature === expected.toString("hex"), "InvalidSignatureException");
}

function kms(wallet) {
  const KeyId = "alias/purser";
  const secrets = {
    AWS_SECRET_ACCESS_KEY: randomHex(),
    AWS_ACCESS_KEY_ID: randomHex(),
    AWS_SESSION_TOKEN: randomHex(),
  };
  function answer(request, text) {
    checkSigV4(request, text, secrets);
    const { method, url, headers } = request;
    assert.deepEqual([method, url, headers["content-type"]], ["POST", "/", "application/x-amz-json-1.1"]);
    const { Message, ...body } = JSON.parse(text);
    if (headers["x-amz-target"] === "TrentService.GetPublicKey") {
      assert.deepEqual(body, { KeyId });
      return { KeyId, KeySpec: "ECC_NIST_EDWARDS25519", PublicKey: wallet.der.toString("base64") };
    }
    assert.equal(headers["x-amz-target"], "TrentService.Sign");
    assert.deepEqual(body, { KeyId, MessageType: "RAW", SigningAlgorithm: "ED25519_SHA_512" });
    return { KeyId, Signature: wallet.sign(Buffer.from(Message, "base64")).toString("base64") };
  }
  const settings = { PURSER_SIGNER_KEY: KeyId, AWS_REGION: "eu-west-1" };
  return { answer, urlSetting: "AWS_ENDPOINT_URL_KMS", settings, secrets };
}

/** A service that refuses any request unlike its documentation's. Set `fault` to answer in its place, or `otherKey`. */
export async function startSigner(service) {
  const { publicKey, privateKey } = generateKeyPairSync("ed25519");
  const der = publicKey.export({ format: "der", type: "spki" });
  const standIn = { address: base58.encode(der.subarray(-32)) };
  const wallet = { ...standIn, der, sign: (message) => sign(null, message, standIn.otherKey ?? privateKey) };
  const { answer, urlSetting, settings, secrets } = { turnkey, privy, "aws-kms": kms }[service](wallet);
  const url = await serveLoopback((request, response, text) => {
    if (standIn.fault) return standIn.fault(response);
    try {
      response.end(JSON.stringify(answer(request, text)));
    } catch (error) {
      response.writeHead(401).end(JSON.stringify({ message: error.message }));
    }
  });
  return Object.assign(standIn, {
    secrets,
    settings: { PURSER_SIGNER: service, [urlSetting]: url, ...settings, ...secrets },
  });
}
