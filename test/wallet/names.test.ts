import { createHash, createPrivateKey, sign } from "node:crypto";
import { TOKEN_2022_PROGRAM_ID } from "@solana/spl-token";
import { Keypair } from "@solana/web3.js";
import { describe, expect, test } from "vitest";
import { snsAddress } from "../../src/tools/names/sns.ts";
import { solAddress } from "../../src/tools/names/sol.ts";
import { NODES, newAddress, openNode, SOL } from "../support/nodes.ts";
import { startRelay } from "../support/relay.ts";
import { bytesOf, derive, placeMint, placeTokens } from "./fixtures.ts";

const NAMES = "namesLPneVptA9Z5rqUDD9tMTWEJwofgaYwp8cawRkX";
const TOKENIZER = "nftD3vbNkNqfj2Sd3HZwbpw4BxxKWr4AjGb9X38JeZk";
const RECORDS = "srsWjm76StJucL7atFyPSdXFaVLNPFqEt1uFEDPrZsn";
const V2_CLASS = bytesOf("2pMnqHvei2N5oDcVGCRdZx48gqti199wr5CsyTTafsbo");
const SOL_CLASS = "Dqc9TrYg1AZLEa6UkZUqCDrr9zsHQveo1szGTE1BTW5";
const ZEROS = Buffer.alloc(32);
const KEYLESS = derive(NAMES, "escrow");

test("accounts are derived as in the makers' tests", () => {
  expect(snsAddress("bonfida")).toBe("Crf8hzfthWGbGbLTVCiqRqV5MVnbpHB1L9KQMd6gsinb");
  expect(snsAddress("dex.bonfida")).toBe("HoFfFXqFHAC8RP3duuQNzag1ieUwJRBv1HtRNiWFq4Qu");
  expect(solAddress("sns-ip-5-wallet-1")).toBe("5aJnvSs3K5J1eFS1cemYHWnUeWp3QjKThWh5mWbGBgkt");
  expect(solAddress("sns-ip-5-wallet-2")).toBe("2gN2aGXi9kRnkXewWsshKTUWairEvMapA3z1EaqFqwMd");
});

// No test node has the name programs, so their accounts are written by their documented layouts.
describe.each(NODES)("names on %s", async (nodeName) => {
  const node = await openNode(nodeName);
  const purser = await node.start();

  const resolve = async (address) => (await purser.call("inspect_address", { address })).address;
  const refusal = (address) => purser.refusal("inspect_address", { address });
  const place = (address, owner, ...parts) =>
    node.setAccount(address, { lamports: SOL, owner, data: Buffer.concat(parts.map((part) => Buffer.from(part))) });
  const recordOf = (label, name, nameClass) =>
    derive(
      NAMES,
      createHash("sha256").update(`SPL Name Service${name}`).digest(),
      nameClass,
      bytesOf(snsAddress(label)),
    );

  const placeSns = (label, owner) => place(snsAddress(label), NAMES, ZEROS, bytesOf(owner), ZEROS);

  function placeV2(label, { writer, target, signer = target, kinds = [1, 0, 1, 0] }) {
    place(
      recordOf(label, "\x02SOL", V2_CLASS),
      NAMES,
      Buffer.alloc(96),
      kinds,
      [32, 0, 0, 0],
      ...[writer, signer, target].map(bytesOf),
    );
  }

  function placeV1(label, signer, target) {
    const record = recordOf(label, "\x01SOL", ZEROS);
    const [d, x] = [signer.secretKey.subarray(0, 32), bytesOf(signer.publicKey)].map((half) =>
      Buffer.from(half).toString("base64url"),
    );
    const key = createPrivateKey({ format: "jwk", key: { kty: "OKP", crv: "Ed25519", d, x } });
    const signature = sign(null, Buffer.from(bytesOf(target).toString("hex") + bytesOf(record).toString("hex")), key);
    place(record, NAMES, Buffer.alloc(96), bytesOf(target), signature);
  }

  function placeSol(label, owner, { type = 0, expiry = 0n, nameClass = SOL_CLASS, program = RECORDS } = {}) {
    place(
      solAddress(label),
      program,
      [2],
      bytesOf(nameClass),
      [type],
      bytesOf(owner),
      [0],
      new BigInt64Array([expiry]).buffer,
    );
  }

  test(".sns: the NFT's holder, else a signed record, else the owner", async () => {
    const [owner, first, second, holder] = [Keypair.generate(), newAddress(), newAddress(), newAddress()];
    placeSns("shop", owner.publicKey);
    expect(await resolve(" Shop.SNS ")).toBe(String(owner.publicKey));
    placeV1("shop", Keypair.generate(), first);
    expect(await resolve("shop.sns")).toBe(String(owner.publicKey));
    placeV1("shop", owner, first);
    expect(await resolve("shop.sns")).toBe(first);
    placeV2("shop", { writer: newAddress(), target: second });
    expect(await resolve("shop.sns")).toBe(first);
    placeV2("shop", { writer: owner.publicKey, target: second });
    expect(await resolve("shop.sns")).toBe(second);

    const domain = bytesOf(snsAddress("shop"));
    const mint = placeMint(node, { address: derive(TOKENIZER, "tokenized_name", domain), decimals: 0 });
    place(derive(TOKENIZER, "nft_record", domain), TOKENIZER, [2]);
    placeTokens(node, newAddress(), mint, 0n);
    expect(await refusal("shop.sns")).toContain("no single holder");
    placeTokens(node, holder, mint, 1n);
    expect(await resolve("shop.sns")).toBe(holder);

    const relay = await startRelay(node);
    relay.fault = ({ method }) => (method === "getTokenLargestAccounts" ? { status: 429 } : undefined);
    const limited = await node.start({ RPC_URL: relay.url });
    expect((await limited.call("get_balance", { owner: "shop.sns" })).owner).toBe(holder);
  });

  test(".sns: a record that cannot be verified, or a keyless owner, is refused", async () => {
    const owner = newAddress();
    placeSns("odd", owner);
    placeV2("odd", { writer: owner, target: newAddress(), signer: newAddress() });
    expect(await refusal("odd.sns")).toMatch(/^UNSAFE_RECIPIENT.*has not signed/);
    placeV2("odd", { writer: owner, target: newAddress(), kinds: [1, 0, 0, 0] });
    expect(await refusal("odd.sns")).toContain("malformed or unsigned");
    placeSns("listed", KEYLESS);
    expect(await refusal("listed.sns")).toContain("not by a wallet");
  });

  test(".sol is its own registry, and is refused when the former one names another wallet", async () => {
    const [current, former] = [newAddress(), newAddress()];
    placeSns("moved", former);
    expect(await refusal("moved.sol")).toMatch(/^NOT_FOUND.*«moved.sns» is, but that is a separate registry/);
    placeSol("moved", current);
    expect(await refusal("moved.sol")).toMatch(new RegExp(`^UNSAFE_RECIPIENT.*${current}.*${former}`));
    expect(await resolve("moved.sns")).toBe(former);
    placeSns("moved", current);
    expect((await purser.call("get_portfolio", { owner: "moved.sol" })).owner).toBe(current);
    expect((await purser.call("get_activity", { address: "moved.sol" })).address).toBe(current);
  });

  test(".sol: the program, class, expiry and NFT are checked", async () => {
    const owner = newAddress();
    placeSol("new", owner, { expiry: 2n ** 40n });
    expect(await resolve("new.sol")).toBe(owner);
    placeSol("new", owner, { expiry: 1n });
    expect(await refusal("new.sol")).toContain("expired");
    placeSol("new", owner, { nameClass: owner });
    expect(await refusal("new.sol")).toContain("not a name record");
    placeSol("new", owner, { program: NAMES });
    expect(await refusal("new.sol")).toMatch(/^NOT_FOUND/);
    placeSol("new", KEYLESS);
    expect(await refusal("new.sol")).toContain("not by a wallet");
    placeSol("new", newAddress(), { type: 1 });
    expect(await refusal("new.sol")).toContain("own NFT");

    const mint = derive(RECORDS, "mint", bytesOf(solAddress("new")));
    placeMint(node, { address: mint, decimals: 0, program: TOKEN_2022_PROGRAM_ID });
    placeTokens(node, owner, mint, 1n, TOKEN_2022_PROGRAM_ID);
    placeSol("new", mint, { type: 1 });
    expect(await resolve("new.sol")).toBe(owner);

    // A public node answers a query by mint only where it can use its index.
    const relay = await startRelay(node);
    const isIndexed = ({ dataSize, memcmp }) => dataSize === 165 || (memcmp?.offset === 165 && memcmp.bytes === "3");
    relay.fault = ({ method, params }) =>
      method === "getTokenLargestAccounts" || (method === "getProgramAccounts" && !params[1].filters.some(isIndexed))
        ? { error: { code: -32010, message: "excluded from account secondary indexes" } }
        : undefined;
    const relayed = await node.start({ RPC_URL: relay.url });
    expect(await relayed.call("inspect_address", { address: "new.sol" })).toMatchObject({ address: owner });
  });

  test("a payment to a name reaches its wallet, and on mainnet follows overLimit unless it is listed", async () => {
    const owner = newAddress();
    placeSol("friend", owner);
    expect(await purser.call("transfer", { to: "friend.sol", amount: "1" })).toMatchObject({
      status: "confirmed",
      to: owner,
    });

    const relay = await startRelay(node, { cluster: "mainnet" });
    const real = await node.start({ RPC_URL: relay.url });
    const policy = { limits: { SOL: { perOperation: "5", perDay: "5" } }, overLimit: "refuse" };
    real.setPolicy(policy);
    expect(await real.refusal("transfer", { to: "friend.sol", amount: "2" })).toMatch(/^POLICY_REFUSED/);
    real.setPolicy({ ...policy, recipients: [owner] });
    await real.call("transfer", { to: "friend.sol", amount: "2" });
    expect(await node.lamports(owner)).toBe(3n * SOL);
  });

  test("a name with invisible characters is refused though it is registered", async () => {
    placeSns("sh\u200bop", newAddress());
    expect(await refusal("sh\u200bop.sns")).toMatch(/^INVALID_INPUT.*invisible/);
  });
});
