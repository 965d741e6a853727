import { rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { base58 } from "@scure/base";
import { parseJsonWithBigInts, stringifyJsonWithBigInts } from "@solana/rpc-spec-types";
import { Keypair, PublicKey, Transaction } from "@solana/web3.js";
import { serveLoopback } from "./loopback.ts";
import { atEnd, spawnPurser, startPurser, tempFolder } from "./purser.ts";

export const SOL = 1_000_000_000n;
export const newAddress = () => Keypair.generate().publicKey.toBase58();

/** Surfpool is built for this platform only. */
export const HAS_SURFPOOL = process.platform === "linux" && process.arch === "x64";

/** For `describe.each`: a scenario must pass unchanged on all of them. */
export const NODES = HAS_SURFPOOL ? ["sandbox", "surfpool"] : ["sandbox"];

const CONFIRMED = { commitment: "confirmed" };

/** A test's own view of a chain. It shares no code with the product, so it can check the product. */
class TestNode {
  sent = new Set();

  async rpc(method, ...params) {
    const body = stringifyJsonWithBigInts({ jsonrpc: "2.0", id: 1, method, params });
    const reply = await fetch(this.url, { method: "POST", headers: { "content-type": "application/json" }, body });
    const { result, error } = parseJsonWithBigInts(await reply.text());
    if (error) throw new Error(`${method}: ${stringifyJsonWithBigInts(error)}`);
    return result;
  }

  /** In the shape that @solana/spl-token's decoders take, with bigint lamports; null if there is none. */
  async account(address) {
    const { value } = await this.rpc("getAccountInfo", String(address), { encoding: "base64", ...CONFIRMED });
    if (!value?.lamports) return null;
    return { ...value, owner: new PublicKey(value.owner), data: Buffer.from(value.data[0], "base64") };
  }

  async lamports(address) {
    return (await this.account(address))?.lamports ?? 0n;
  }

  /** Base units over all of an owner's accounts of one mint. */
  async tokens(owner, mint) {
    const options = { encoding: "base64", ...CONFIRMED };
    const { value } = await this.rpc("getTokenAccountsByOwner", String(owner), { mint: String(mint) }, options);
    return value.reduce((total, { account }) => total + Buffer.from(account.data[0], "base64").readBigUInt64LE(64), 0n);
  }

  rent(bytes) {
    return this.rpc("getMinimumBalanceForRentExemption", bytes);
  }

  /** Sends a set-up transaction, paid for by the first signer, and returns its signature once it has landed. */
  async send(instructions, signers, { mayFail = false } = {}) {
    const { value } = await this.rpc("getLatestBlockhash", CONFIRMED);
    const transaction = new Transaction({ feePayer: signers[0].publicKey, recentBlockhash: value.blockhash });
    transaction.add(...instructions).sign(...signers);
    // The chain takes an equal transaction only under another blockhash.
    const signature = base58.encode(transaction.signature);
    if (this.sent.has(signature)) return sleep(100).then(() => this.send(instructions, signers, { mayFail }));
    this.sent.add(signature);
    const options = { encoding: "base64", skipPreflight: mayFail, preflightCommitment: "confirmed" };
    return this.landed(await this.rpc("sendTransaction", transaction.serialize().toString("base64"), options));
  }

  async landed(signature) {
    for (; ; await sleep(5)) {
      const [status] = (await this.rpc("getSignatureStatuses", [signature])).value;
      if (status && status.confirmationStatus !== "processed") return signature;
    }
  }

  /** A new key that holds 100 SOL. */
  newWallet() {
    const wallet = Keypair.generate();
    this.fund(wallet.publicKey.toBase58());
    return wallet;
  }

  /** A server on this chain with a new wallet and no policy. `spawn` runs the built server over stdio. */
  async start(settings = {}, { wallet = this.newWallet(), spawn = false, ...options } = {}) {
    const env = { ...this.settings(), SOLANA_PRIVATE_KEY: base58.encode(wallet.secretKey), ...settings };
    const purser = await (spawn ? spawnPurser : startPurser)(env, options);
    return { ...purser, wallet, address: wallet.publicKey.toBase58() };
  }
}

class SandboxNode extends TestNode {
  network = "sandbox";
  home = tempFolder();

  async open() {
    const { Sandbox } = await import("../../src/sandbox/sandbox.ts");
    writeFileSync(join(this.home, ".env"), "");
    this.sandbox = new Sandbox(this.home);
    atEnd(() => this.sandbox.close());
    this.url = await serveLoopback((_request, response, body) => response.end(this.sandbox.handle(body)));
    return this;
  }

  settings() {
    rmSync(join(this.home, "policy.json"), { force: true });
    return { PURSER_HOME: this.home };
  }

  fund(address) {
    this.sandbox.fundOnce(address);
  }

  setAccount(address, { lamports, owner, data }) {
    this.sandbox.setAccount(String(address), { lamports: BigInt(lamports), owner: String(owner), data });
  }

  async advanceEpochs(count) {
    this.sandbox.advanceEpochs(count);
  }
}

class SurfpoolNode extends TestNode {
  network = "localnet";

  async open(config) {
    const { Surfnet } = createRequire(import.meta.url)("@solana/surfpool-linux-x64-gnu");
    this.surfnet = Surfnet.startWithConfig({ offline: true, ...config });
    this.url = this.surfnet.rpcUrl;
    // Its events queue up until they are taken.
    const drain = setInterval(() => this.surfnet.drainEvents(), 200);
    atEnd(() => {
      clearInterval(drain);
      this.surfnet.stop();
    });
    return this;
  }

  settings() {
    return { RPC_URL: this.url };
  }

  fund(address) {
    this.surfnet.fundSol(address, Number(100n * SOL));
  }

  setAccount(address, { lamports, owner, data }) {
    this.surfnet.setAccount(String(address), Number(lamports), [...data], String(owner));
  }

  async advanceEpochs(count) {
    this.surfnet.timeTravelToEpoch(Number((await this.rpc("getEpochInfo")).epoch) + count);
  }
}

/**
 * A fresh chain, until the test file ends. `config` is Surfpool's: with
 * `{ blockProductionMode: "clock", slotTimeMs: 20 }` its blockhashes expire within seconds.
 */
export function openNode(name, config) {
  return (name === "sandbox" ? new SandboxNode() : new SurfpoolNode()).open(config);
}
