import { readFileSync } from "node:fs";
import * as spl from "@solana/spl-token";
import { AddressLookupTableProgram, ComputeBudgetProgram, Keypair, PublicKey, SystemProgram } from "@solana/web3.js";
import { serveLoopback } from "../support/loopback.ts";
import { createMint } from "../support/mints.ts";
import { newAddress, openNode, SOL } from "../support/nodes.ts";
import { startRelay } from "../support/relay.ts";
import { assemble } from "./sbpf.ts";

export const JUPITER = new PublicKey("JUP6LkbZbjS1jKKwapdHNy74zcZ3tLUZoi5QNyVTaV4");
export const USDC = "EPjFWdd5AufqSSqeM2qN1xzybapC8G4wEGGkZwyTDt1v";
export const WSOL = spl.NATIVE_MINT.toBase58();
const EVENTS = PublicKey.findProgramAddressSync([Buffer.from("__event_authority")], JUPITER)[0];
export const [POOL, BUMP] = PublicKey.findProgramAddressSync([], JUPITER);
const LOST = { result: "1".repeat(64) };
const [AS_GIVEN, AMOUNT_IN] = [255, 254];

export const asJson = ({ programId, keys, data }) => ({
  programId: String(programId),
  accounts: keys.map((key) => ({ ...key, pubkey: String(key.pubkey) })),
  data: data.toString("base64"),
});

/** Jupiter's layout up to the end of the terms. The hops are in exchange.sbpf's own format. */
function routeInstruction({ shared, user, source, destination, redirect, from, to, calls, ...terms }) {
  const programs = [from.program, to.program];
  const fixed = shared
    ? [POOL, user, source, from.till, to.till, destination, from.key, to.key, ...programs]
    : [user, source, destination, from.key, to.key, ...programs, redirect ?? JUPITER];
  const keys = [...fixed, EVENTS, JUPITER].map((pubkey) => ({ pubkey, isSigner: pubkey === user, isWritable: false }));
  const indexOf = ({ pubkey, isWritable = false, isSigner = false }) => {
    if (!keys.some((key) => key.pubkey.equals(pubkey)))
      keys.push({ pubkey, isWritable, isSigner: isSigner && !pubkey.equals(POOL) });
    const index = keys.findIndex((key) => key.pubkey.equals(pubkey));
    keys[index].isWritable ||= isWritable;
    return index;
  };
  const hops = calls.flatMap(({ programId, keys: accounts, data, amount = AS_GIVEN }) => [
    indexOf({ pubkey: programId }),
    accounts.length,
    data.length,
    typeof amount === "number" ? amount : indexOf({ pubkey: amount }),
    ...accounts.flatMap((account) => [indexOf(account), Number(account.isWritable), Number(account.isSigner)]),
    ...data,
  ]);
  const header = Buffer.alloc(22);
  header.writeBigUInt64LE(terms.amount, 0);
  header.writeBigUInt64LE(terms.expected, 8);
  header.writeUInt16LE(terms.slippageBps, 16);
  header.writeUInt16LE(terms.platformFeeBps ?? 0, 18);
  header.writeUInt16LE(terms.positiveSlippageBps ?? 0, 20);
  const name = Buffer.from(shared ? "d19853937cfed8e900" : "bb64facc31c4af14", "hex");
  return { programId: JUPITER, keys, data: Buffer.concat([name, header, Buffer.from([BUMP, calls.length, ...hops])]) };
}

/**
 * Surfpool posing as mainnet, with exchange.sbpf at Jupiter's address and Jupiter's API on loopback. The pool
 * pays out whatever its till holds when the swap runs, and `offer` fills the till.
 */
export class Exchange {
  tokens = {};
  requests = [];
  replies = [];
  gifts = 0;
  /** What the independent price service says of a mint: `{ usd, liquidity? }`, or null for nothing. */
  prices = {};

  async open() {
    this.node = await openNode("surfpool");
    this.relay = await startRelay(this.node, { cluster: "mainnet" });
    this.issuer = this.node.newWallet();
    const program = assemble(readFileSync(new URL("exchange.sbpf", import.meta.url), "utf8"));
    const owner = "BPFLoader2111111111111111111111111111111111";
    const account = { lamports: SOL, owner, executable: true, data: program.toString("hex") };
    await this.node.rpc("surfnet_setAccount", String(JUPITER), account);
    this.sol = await this.list(await this.plantMint(WSOL, 9));
    this.usdc = await this.list(await this.plantMint(USDC, 6));
    this.url = await serveLoopback((request, response) => this.answer(request, response));
    this.pricesUrl = await serveLoopback((request, response) => this.answerPrices(request, response));
    return this;
  }

  /** GeckoTerminal's price list. */
  answerPrices(request, response) {
    const mints = new URL(request.url, this.url).pathname.split("/").at(-1).split(",");
    const listed = mints.flatMap((mint) => {
      const price = mint in this.prices ? this.prices[mint] : { usd: "1" };
      return price ? [{ mint, liquidity: "1000000", ...price }] : [];
    });
    const column = (name) => Object.fromEntries(listed.map((row) => [row.mint, row[name]]));
    const attributes = { token_prices: column("usd"), total_reserve_in_usd: column("liquidity") };
    response.end(JSON.stringify({ data: { attributes } }));
  }

  /** A mint at one of mainnet's addresses. */
  async plantMint(address, decimals) {
    const { data, ...account } = await this.node.account((await createMint(this.node, this.issuer, { decimals })).key);
    this.node.setAccount(address, { ...account, data });
    return { key: new PublicKey(address), program: spl.TOKEN_PROGRAM_ID, decimals };
  }

  async newToken({ decimals = 6, ...options } = {}) {
    return this.list({ ...(await createMint(this.node, this.issuer, { decimals, ...options })), decimals });
  }

  async list({ key, program, decimals }) {
    const accountOf = (owner) => spl.getAssociatedTokenAddressSync(key, new PublicKey(owner), true, program);
    const open = (owner, payer = owner) =>
      spl.createAssociatedTokenAccountIdempotentInstruction(payer, accountOf(owner), owner, key, program);
    const token = { key, address: String(key), program, decimals, accountOf, open, till: accountOf(POOL) };
    token.give = async (owner, units) => {
      const [account, issuer] = [accountOf(owner), this.issuer.publicKey];
      const fill = key.equals(spl.NATIVE_MINT)
        ? wrap(issuer, account, units)
        : [spl.createMintToInstruction(key, account, issuer, units, [], program)];
      this.node.fund(String(issuer));
      // The price makes an equal gift another transaction.
      const unique = ComputeBudgetProgram.setComputeUnitPrice({ microLamports: ++this.gifts });
      await this.node.send([open(new PublicKey(owner), issuer), ...fill, unique], [this.issuer]);
    };
    await token.give(POOL, 0n);
    await token.give(this.issuer.publicKey, 0n);
    this.tokens[token.address] = token;
    return token;
  }

  /** Sets what the next swap into `token` pays, without changing the quote. */
  async fillTill(token, units) {
    const { lamports, owner, data } = await this.node.account(token.till);
    const wrapped = token === this.sol ? units - data.readBigUInt64LE(64) : 0n;
    data.writeBigUInt64LE(units, 64);
    this.node.setAccount(token.till, { lamports: lamports + wrapped, owner, data });
  }

  /**
   * Sets the next quote. `terms(terms, query)` changes what the swap instruction is made from, and
   * `reply(reply, terms)` changes the finished reply or returns `{ status, body }`.
   */
  async offer(token, expected, { pays = expected, ...changes } = {}) {
    await this.fillTill(token, pays);
    this.quote = { expected, priceImpactPct: "0.001", ...changes };
  }

  /** Runs `change` once, after the simulation, as the next transaction is on its way. */
  beforeLanding(change) {
    const withhold = ({ params }) => (this.withheld && params?.[0] === this.withheld ? LOST : undefined);
    this.relay.fault = async (request) => {
      if (request.method !== "sendTransaction" || withhold(request)) return withhold(request);
      this.relay.fault = withhold;
      await change();
    };
  }

  /** Starts a transfer that stays in flight until the function that this gives is called. Set `beforeLanding` next. */
  async startPayment(purser, transfer) {
    const sent = new Promise((resolve) => {
      this.relay.fault = ({ method, params }) => {
        if (method !== "sendTransaction") return;
        resolve(params[0]);
        return LOST;
      };
    });
    const paid = purser.call("transfer", transfer);
    this.withheld = await Promise.race([sent, paid]);
    return () => {
      this.withheld = undefined;
      return paid;
    };
  }

  /** A hop whose amount is 0 in the simulation and `units` when it lands: it is read from a stranger's account. */
  async whenLanding(call, units) {
    const dial = await this.newToken();
    this.beforeLanding(() => this.fillTill(dial, units));
    return { ...call, amount: dial.till };
  }

  /** A hop that takes SOL only when it lands. System's transfer has its amount at byte 4, and the stand-in writes from byte 1. */
  takingSol(user, lamports) {
    return this.whenLanding(paySol(user, this.issuer.publicKey, 0n), lamports << 24n);
  }

  lookupTable(addresses) {
    const header = Buffer.alloc(56);
    header.writeUInt32LE(1);
    header.fill(0xff, 4, 12);
    // The entries from this index on were added in the slot at byte 12, and cannot be used until the next.
    header[20] = addresses.length;
    const [table, data] = [newAddress(), Buffer.concat([header, ...addresses.map((key) => key.toBuffer())])];
    this.node.setAccount(table, { lamports: SOL, owner: AddressLookupTableProgram.programId, data });
    return { [table]: addresses.map(String) };
  }

  termsOf({ inputMint, outputMint, amount, slippageBps, taker }) {
    const [from, to, user] = [this.tokens[inputMint], this.tokens[outputMint], new PublicKey(taker)];
    const [source, destination] = [from.accountOf(user), to.accountOf(user)];
    const calls = [
      { ...move(from, source, from.accountOf(this.issuer.publicKey), user), amount: AMOUNT_IN },
      { ...move(to, to.till, destination, POOL), amount: to.till },
    ];
    const { expected, shared } = this.quote;
    const figures = { amount: BigInt(amount), expected, slippageBps: Number(slippageBps) };
    return { from, to, user, source, destination, calls, shared, ...figures };
  }

  instructionsFor(terms, query) {
    const { from, to, user, source, amount } = terms;
    const [wraps, unwraps] = [from, to].map((token) => token === this.sol && query.wrapAndUnwrapSol !== "false");
    const route = routeInstruction(terms);
    const setup = [...(wraps ? [from.open(user), ...wrap(user, source, amount)] : []), to.open(user)];
    const cleanup = spl.createCloseAccountInstruction(this.sol.accountOf(user), user, user);
    const listed = route.keys.filter(({ isSigner }) => !isSigner).map(({ pubkey }) => pubkey);
    return {
      computeBudgetInstructions: [asJson(ComputeBudgetProgram.setComputeUnitPrice({ microLamports: 50_000 }))],
      setupInstructions: setup.map(asJson),
      swapInstruction: asJson(route),
      cleanupInstruction: wraps || unwraps ? asJson(cleanup) : null,
      otherInstructions: [],
      tipInstruction: null,
      addressesByLookupTableAddress: this.lookupTable(listed),
      blockhashWithMetadata: { blockhash: [...Keypair.generate().publicKey.toBytes()], lastValidBlockHeight: 1 },
    };
  }

  async answer(request, response) {
    const { pathname: path, searchParams } = new URL(request.url, this.url);
    const query = Object.fromEntries(searchParams);
    this.requests.push({ path, query, headers: request.headers });
    const { inputMint, outputMint, amount: inAmount, slippageBps } = query;
    const { expected, priceImpactPct } = this.quote;
    const amounts = { inputMint, outputMint, inAmount, outAmount: String(expected) };
    const body = {
      ...amounts,
      otherAmountThreshold: String((expected * (10_000n - BigInt(slippageBps)) + 9999n) / 10_000n),
      swapMode: "ExactIn",
      slippageBps: Number(slippageBps),
      priceImpactPct,
      routePlan: [{ swapInfo: { ammKey: String(POOL), label: "Test Pool", ...amounts }, percent: 100, bps: 10_000 }],
    };
    const terms = path === "/swap/v2/build" ? this.termsOf(query) : undefined;
    if (terms) await this.quote.terms?.(terms, query);
    const order = { router: "metis", feeBps: 2, priceImpact: priceImpactPct * -100, transaction: null };
    Object.assign(body, terms ? this.instructionsFor(terms, query) : order);
    const changed = await this.quote.reply?.(body, terms);
    const reply = changed?.status ? changed : { status: 200, body };
    this.replies.push({ path, ...reply });
    response.writeHead(reply.status).end(JSON.stringify(reply.body));
  }

  /**
   * A server with a new wallet, and a policy under which a swap of any listed token goes ahead. Offers are arbitrary,
   * so it bounds no price unless `policy` sets `maxPriceImpactPercent`.
   */
  async start(settings = {}, policy = {}, options = {}) {
    const prices = { GECKOTERMINAL_BASE_URL: this.pricesUrl, COINGECKO_CALLS_PER_MINUTE: "999" };
    const urls = { RPC_URL: this.relay.url, JUPITER_BASE_URL: this.url, JUPITER_CALLS_PER_MINUTE: "999" };
    const purser = await this.node.start({ ...urls, ...prices, ...settings }, options);
    const tokens = Object.keys(this.tokens).map((mint) => [mint === WSOL ? "SOL" : mint, { perOperation: "1000" }]);
    if (policy) purser.setPolicy({ limits: Object.fromEntries(tokens), maxPriceImpactPercent: 100, ...policy });
    return purser;
  }
}

export const move = (token, source, destination, owner, units = 0n) =>
  spl.createTransferCheckedInstruction(source, token.key, destination, owner, units, token.decimals, [], token.program);

export const paySol = (fromPubkey, to, lamports) =>
  SystemProgram.transfer({ fromPubkey, toPubkey: new PublicKey(to), lamports });

const wrap = (owner, account, lamports) => [paySol(owner, account, lamports), spl.createSyncNativeInstruction(account)];

export const openExchange = () => new Exchange().open();
