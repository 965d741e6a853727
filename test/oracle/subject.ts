import { writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { base58 } from "@scure/base";
import { PublicKey } from "@solana/web3.js";
import { Sandbox } from "../../src/sandbox/sandbox.ts";
import { atEnd, testEnv } from "../support/purser.ts";
import { FRIEND, id, KNOWN, MINTS, nameOf, VALIDATOR, WALLET } from "./cast.ts";
import { EPOCH, plain } from "./ledger.ts";

// The built library, loaded past the test runner, whose wrapping of modules slows every call.
const { createServer } = createRequire(import.meta.url)("../../dist/index.js");

const VERDICT = /^The real call would need the owner's approval\./;
const COST = / It takes ([\d.]+) (?:SOL|token (\w+)), over the limit of 0 an operation\./g;
const PAYEES = / It pays ([^.]+), not among the policy's recipients\./;

/** Under limits of 0, a dry run names every cost. Any reason beyond those and the recipients means that Purser asks. */
export function readVerdict({ structuredContent, content }) {
  if (!structuredContent) return { refused: content[0].text };
  const reasons = structuredContent.warnings.find((warning) => warning.startsWith("The real call")) ?? "";
  const counted = {};
  for (const [, amount, address] of reasons.matchAll(COST)) {
    const [whole, fraction = ""] = amount.split(".");
    const mint = MINTS.find(({ key }) => id(key) === address);
    const asset = !address || mint?.isNative ? "SOL" : nameOf(new PublicKey(address));
    counted[asset] = (counted[asset] ?? 0n) + BigInt(whole + fraction.padEnd(9, "0"));
  }
  const asks = reasons.replace(VERDICT, "").replace(COST, "").replace(PAYEES, "").trim();
  return { counted, paysUnlisted: PAYEES.test(reasons), asks };
}

/** Purser on its own sandbox. */
export class Subject {
  env = testEnv({ SOLANA_PRIVATE_KEY: base58.encode(KNOWN.get(id(WALLET)).secretKey) });
  sandbox = new Sandbox(this.env.PURSER_HOME);
  shown = new Map();

  async open(settings = {}, policy = {}, extensions = {}) {
    atEnd(() => this.sandbox.close());
    this.sandbox.fundOnce(id(WALLET));
    this.sandbox.advanceEpochs(Number(EPOCH) - this.rpc("getEpochInfo").epoch);
    const given = [VALIDATOR, MINTS[0].key, MINTS[1].key].map((key) => {
      const { lamports, owner, data } = this.rpc("getAccountInfo", id(key), { encoding: "base64" }).value;
      return [
        id(key),
        { lamports: BigInt(lamports), owner: new PublicKey(owner), data: Buffer.from(data[0], "base64") },
      ];
    });
    this.genesis = new Map(given);
    this.purser = await createServer({ env: { ...this.env, ...settings }, ...extensions });
    atEnd(() => this.purser.close());
    const limits = Object.fromEntries(MINTS.map(({ key }) => [id(key), { perOperation: "0" }]));
    writeFileSync(
      join(this.env.PURSER_HOME, "policy.json"),
      JSON.stringify({ limits, recipients: [id(FRIEND)], ...policy }),
    );
    return this;
  }

  rpc(method, ...params) {
    return JSON.parse(this.sandbox.handle(JSON.stringify({ jsonrpc: "2.0", id: 1, method, params }))).result;
  }

  /** Makes the sandbox hold exactly `state`. */
  show(state) {
    for (const address of new Set([...this.shown.keys(), ...state.keys()])) {
      const { lamports, owner, data } = state.get(address) ?? plain(0n);
      if (this.shown.get(address) !== state.get(address))
        this.sandbox.setAccount(address, { lamports, owner: id(owner), data });
    }
    this.shown = state;
  }

  blockhash() {
    return base58.decode(this.rpc("getLatestBlockhash").value.blockhash);
  }

  async dryRun(tool, input) {
    return readVerdict(await this.purser.call(tool, { ...input, dryRun: true }));
  }
}
