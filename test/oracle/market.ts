import { readFileSync } from "node:fs";
import * as spl from "@solana/spl-token";
import { AddressLookupTableAccount, PublicKey, TransactionMessage, VersionedMessage } from "@solana/web3.js";
import { GENESIS_HASHES } from "../../src/core/networks.ts";
import { serveLoopback } from "../support/loopback.ts";
import { assemble } from "../swap/sbpf.ts";
import { Exchange, JUPITER, POOL } from "../swap/stand-in.ts";
import { BANK, id, known, MINTS, nameOf, SOL, SYSTEM, WALLET } from "./cast.ts";
import { compile, ledger } from "./ledger.ts";

const LOADER = "BPFLoader2111111111111111111111111111111111";

/** Accounts that tell the exchange to make a hop only in Purser's simulation, or only when the oracle lands it. */
export const [IN_SIMULATION, ON_LANDING] = [1, 2].map((byte) => new PublicKey(Buffer.alloc(32, byte)));

function dial(isOn) {
  const data = Buffer.alloc(72);
  data.writeBigInt64LE(isOn ? -2n : -1n, 64);
  return { lamports: SOL, owner: SYSTEM, data };
}

function listed(mint) {
  const { key, program } = mint;
  const accountOf = (owner) => spl.getAssociatedTokenAddressSync(key, owner, true, program);
  const open = (owner) =>
    spl.createAssociatedTokenAccountIdempotentInstruction(owner, accountOf(owner), owner, key, program);
  const till = known(`till-${nameOf(key)}`, accountOf(POOL), { associated: { owner: POOL, mint } });
  return { ...mint, accountOf, open, till };
}

/** The stand-in exchange of the swap tests, on the subject's sandbox, which poses as mainnet. */
export class Market extends Exchange {
  issuer = { publicKey: BANK };
  tokens = Object.fromEntries(MINTS.map((mint) => [id(mint.key), listed(mint)]));
  sol = this.tokens[id(spl.NATIVE_MINT)];

  /** Takes the place of the key. It keeps what Purser would sign, and refuses, so that only the oracle lands it. */
  signer = {
    address: id(WALLET),
    sign: async (message) => {
      this.toSign = Uint8Array.from(message);
      throw new Error("kept by the oracle");
    },
  };

  /** Gives the settings under which Purser trades here. */
  async open({ sandbox }) {
    const data = assemble(readFileSync(new URL("../swap/exchange.sbpf", import.meta.url), "utf8"));
    sandbox.setAccount(id(JUPITER), { lamports: SOL, owner: LOADER, data, executable: true });
    ledger.svm.addProgramWithLoader(JUPITER.toBytes(), data, new PublicKey(LOADER).toBytes());
    for (const key of [IN_SIMULATION, ON_LANDING]) {
      sandbox.setAccount(id(key), { ...dial(key === IN_SIMULATION), owner: id(SYSTEM) });
      ledger.load(key, dial(key === ON_LANDING));
    }
    this.node = {
      setAccount: (address, { lamports, owner, data }) => {
        this.table = new AddressLookupTableAccount({
          key: new PublicKey(address),
          state: AddressLookupTableAccount.deserialize(data),
        });
        sandbox.setAccount(address, { lamports, owner: id(owner), data });
      },
    };
    const asMainnet = JSON.stringify({ jsonrpc: "2.0", id: 1, result: GENESIS_HASHES.mainnet });
    this.url = await serveLoopback((request, response) => this.answer(request, response));
    return {
      RPC_URL: await serveLoopback((_, response, body) =>
        response.end(body.includes("getGenesisHash") ? asMainnet : sandbox.handle(body)),
      ),
      JUPITER_BASE_URL: this.url,
      JUPITER_CALLS_PER_MINUTE: "100000",
      GECKOTERMINAL_BASE_URL: await serveLoopback((request, response) => this.answerPrices(request, response)),
      COINGECKO_CALLS_PER_MINUTE: "100000",
      SOLANA_PRIVATE_KEY: undefined,
    };
  }

  /** The message that Purser has asked to have signed since the last call, if any. */
  takeMessage() {
    const { toSign, table } = this;
    Object.assign(this, { toSign: undefined, requests: [], replies: [] });
    if (!toSign) return undefined;
    const { instructions } = TransactionMessage.decompile(VersionedMessage.deserialize(toSign), {
      addressLookupTableAccounts: [table],
    });
    return compile(WALLET, instructions);
  }
}
