import { createHash, createPublicKey, verify } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { base58 } from "@scure/base";
import { parseJsonWithBigInts, stringifyJsonWithBigInts } from "@solana/rpc-spec-types";
import { PublicKey } from "@solana/web3.js";
import { describe, expect, test } from "vitest";
import { decodeWire, toPlain } from "../../src/chain/history/decode-transaction.ts";
import { programsOf } from "../../src/chain/history/programs.ts";
import { asMetaplexMetadata, metaplexAddress } from "../../src/tools/metaplex/token-metadata.ts";
import { listProtocols } from "../../src/tools/protocols.ts";
import { openNode } from "../support/nodes.ts";
import { startPurser } from "../support/purser.ts";
import { startRelay } from "../support/relay.ts";

const SAMPLES = "../shared/services/samples/solana";
const read = (path) => parseJsonWithBigInts(readFileSync(`${SAMPLES}/${path}`, "utf8"));
const LANDED = readdirSync(`${SAMPLES}/tx`).filter((file) => file !== "v1-wire-bytes.json");
/** A transaction is read once for each signature, so each sample needs its own. */
const signatureOf = (file) => base58.encode(createHash("sha512").update(file).digest());

function account(name) {
  const { pubkey, account } = read(`accounts/${name}.json`);
  return { ...account, address: pubkey, data: Buffer.from(account.data[0], "base64") };
}

const node = await openNode("sandbox");
for (const file of readdirSync(`${SAMPLES}/accounts`)) {
  const recorded = account(file.replace(".json", ""));
  node.setAccount(recorded.address, recorded);
}
const relay = await startRelay(node, { cluster: "mainnet" });
const purser = await startPurser({ RPC_URL: relay.url });

async function explain(file) {
  const sample = read(`tx/${file}`);
  const result = sample.result ?? sample;
  const text = stringifyJsonWithBigInts({ jsonrpc: "2.0", id: 1, result });
  relay.fault = ({ method }) => (method === "getTransaction" ? { text } : undefined);
  return { ...result, told: await purser.call("explain_transaction", { signature: signatureOf(file) }) };
}

function keysOf({ transaction, meta }) {
  const loaded = [...(meta.loadedAddresses?.writable ?? []), ...(meta.loadedAddresses?.readonly ?? [])];
  if (transaction.message) return [...transaction.message.accountKeys.map((key) => key.pubkey ?? key), ...loaded];
  // One signature, the version, the header, then the count of keys.
  const bytes = Buffer.from(transaction[0], "base64");
  const own = Array.from({ length: bytes[69] }, (_, index) => bytes.subarray(70 + index * 32, 102 + index * 32));
  return [...own.map((key) => base58.encode(key)), ...loaded];
}

function toUnits(amount, decimals) {
  const [whole, fraction = ""] = amount.split(".");
  return BigInt(whole + fraction.padEnd(Number(decimals), "0"));
}

describe("recorded mainnet transactions", () => {
  test.each(LANDED)("%s: the changes agree with the balances to the last unit", async (file) => {
    const { told, ...sample } = await explain(file);
    const { meta } = sample;
    const [expected, decimals] = [{}, { SOL: 9 }];
    const add = (key, units) => Object.assign(expected, { [key]: (expected[key] ?? 0n) + units });
    for (const [index, after] of meta.postBalances.entries())
      add(`${keysOf(sample)[index]} SOL`, after - meta.preBalances[index]);
    for (const [balances, sign] of [
      [meta.preTokenBalances, -1n],
      [meta.postTokenBalances, 1n],
    ]) {
      for (const { owner, mint, uiTokenAmount } of balances) {
        add(`${owner} ${mint}`, sign * BigInt(uiTokenAmount.amount));
        decimals[mint] = uiTokenAmount.decimals;
      }
    }
    const got = told.changes.map(({ owner, token, amount }) => [`${owner} ${token}`, toUnits(amount, decimals[token])]);
    expect(got.sort()).toEqual(
      Object.entries(expected)
        .filter(([, units]) => units !== 0n)
        .sort(),
    );
    expect(toUnits(told.fee, 9)).toBe(meta.fee);
    expect(told.status).toBe(meta.err ? "failed" : "confirmed");
  });

  test.each([
    ["jupiter-sol-to-token", /swapped 0\.01 SOL for 1\.67893 USDT on Jupiter\.$/],
    ["jupiter-token2022", /swapped 1 PYUSD for 0\.999932 USDT on Jupiter\.$/],
    ["pumpfun-buy", /swapped 3\.07 SOL for 56716561\.396327 of D66s\w+ on Pump\.fun\.$/],
    ["raydium-swap", /swapped 836112\.233953 of 2Crt\w+ for 0\.348783354 SOL on Raydium AMM\.$/],
    ["usdc-transfer", /^37Ben\w+ sent 0\.1 USDC to 3UJQ\w+\.$/],
    ["nft-transfer-parsed", /sent 1 of 96rM\w+ to G7B1\w+ through/],
    ["jupiter-failed-base64", /tried to call Jupiter.* the price moved past the slippage limit/],
    [
      "failed-parsed",
      /tried to call Pump\.fun.*error 3012 «AccountNotInitialized»: «The program expected this account/,
    ],
  ])("%s is put in words", async (name, words) => {
    const { told } = await explain(`${name}.json`);
    expect([told.summary, told.error].join(" ").trim()).toMatch(words);
  });

  test("the version 1 transaction decodes, and its signature covers what was decoded", () => {
    const sample = read("tx/v1-wire-bytes.json");
    const bytes = Buffer.from(sample.transaction_b64, "base64");
    const wire = decodeWire(bytes);
    expect(wire).toMatchObject({ version: 1, signatures: [sample.signature], lookups: [] });
    const plain = toPlain(wire);
    expect(plain.keys).toHaveLength(63);
    const x = new PublicKey(plain.signers[0]).toBuffer().toString("base64url");
    const key = createPublicKey({ format: "jwk", key: { kty: "OKP", crv: "Ed25519", x } });
    expect(verify(null, bytes.subarray(0, -64), key, base58.decode(wire.signatures[0]))).toBe(true);
    expect(programsOf(plain, listProtocols())).toHaveLength(1);
  });
});

describe("recorded accounts", () => {
  const inspect = (name) => purser.call("inspect_address", { address: account(name).address });

  test("a classic mint with Metaplex metadata", async () => {
    const usdc = await inspect("mint-usdc");
    expect(usdc).toMatchObject({ kind: "mint", name: "USD Coin", symbol: "USDC", decimals: 6 });
    const { info } = read("rpc/mint-usdc-parsed.json").result.value.data.parsed;
    expect(usdc.authorities["freeze authority"]).toBe(info.freezeAuthority);
    expect(await inspect("metadata-usdc")).toMatchObject({ kind: "token-metadata", token: usdc.address });
  });

  test("a Token-2022 mint with its own metadata", async () => {
    const pyusd = await inspect("mint-pyusd");
    expect(pyusd).toMatchObject({ kind: "mint", name: "PayPal USD", symbol: "PYUSD", decimals: 6 });
    expect(pyusd.extensions).toEqual(
      expect.arrayContaining(["PermanentDelegate", "TransferFeeConfig", "TokenMetadata"]),
    );
  });

  test("an NFT's metadata agrees with an indexer's reading of it", () => {
    const asset = JSON.parse(readFileSync(`${SAMPLES}/../das/get-asset-nft.json`, "utf8"));
    expect(metaplexAddress(asset.id)).toBe(account("metadata-nft").address);
    expect(asMetaplexMetadata(account("metadata-nft"))).toMatchObject({
      mint: asset.id,
      name: asset.content.metadata.name,
      symbol: asset.content.metadata.symbol,
      uri: asset.content.json_uri,
      updateAuthority: asset.authorities[0].address,
      mutable: asset.mutable,
      collection: { address: asset.grouping[0].group_value, verified: true },
    });
  });

  test("a delegated stake account, alone and in its owner's portfolio", async () => {
    const stake = await inspect("stake-delegated");
    expect(stake).toMatchObject({ kind: "stake-account", validator: "3xjfK9C9YNcta8MvK1US4sQ3bc6DEjoJoR3qLExGf9xE" });
    expect(stake.summary).toContain("1000 SOL");
    const portfolio = await purser.call("get_portfolio", { owner: stake.authorities.withdrawer });
    expect(portfolio.stake).toEqual({ amount: "1000.00228288", accounts: 1 });
  });

  test("a lookup table", async () => {
    const count = (account("lookup-table").data.length - 56) / 32;
    expect(await inspect("lookup-table")).toMatchObject({ summary: `A lookup table of ${count} addresses.` });
  });
});
