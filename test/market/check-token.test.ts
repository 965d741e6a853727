import {
  AccountState,
  AuthorityType,
  createInitializeDefaultAccountStateInstruction,
  createInitializeMetadataPointerInstruction,
  createInitializeNonTransferableMintInstruction,
  createInitializePausableConfigInstruction,
  createInitializePermanentDelegateInstruction,
  createInitializeTransferFeeConfigInstruction,
  createInitializeTransferHookInstruction,
  createPauseInstruction,
  createSetAuthorityInstruction,
  createSetTransferFeeInstruction,
  ExtensionType,
  TOKEN_2022_PROGRAM_ID as programId,
} from "@solana/spl-token";
import { createInitializeInstruction } from "@solana/spl-token-metadata";
import { Keypair, SystemProgram } from "@solana/web3.js";
import { beforeAll, describe, expect, test } from "vitest";
import { EXAMPLE } from "../../src/actions/examples.ts";
import { createMint } from "../support/mints.ts";
import { NODES, newAddress, openNode } from "../support/nodes.ts";
import { OFFLINE, runExamples } from "../support/purser.ts";
import { startRelay } from "../support/relay.ts";
import { HANG, MINT, POOL, poolRow, Reply, startMarket } from "./stand-in.ts";

const routes = () => ({
  "/report/summary": { risks: [], score_normalised: 1 },
  "/pools": { data: [poolRow(0), poolRow(1, { pool_created_at: "2020-01-01T00:00:00Z" })] },
  "/info": { data: { attributes: { holders: { distribution_percentage: { top_10: "61.239" } } } } },
});
const lines = ({ findings }) => findings.map(({ level, source, message }) => `${level} ${source}: ${message}`);
const line = (pattern) => expect.stringMatching(pattern);

describe.each(NODES)("on %s", async (name) => {
  const node = await openNode(name);
  const mainnet = await startRelay(node, { cluster: "mainnet" });
  const issuer = node.newWallet();
  const owner = issuer.publicKey;
  const plain = await createMint(node, issuer);
  const check = async (token, replies = {}, settings = { RPC_URL: mainnet.url }) =>
    (await startMarket({ ...routes(), ...replies }, settings)).call("check_token", { token });
  async function withFault(fault) {
    const relay = await startRelay(node, { cluster: "mainnet" });
    relay.fault = fault;
    return relay.url;
  }

  beforeAll(async () => {
    for (let holder = 1n; holder <= 12n; holder++) await plain.give(newAddress(), holder * 1_000_000n);
    const revoke = (type) => createSetAuthorityInstruction(plain.key, owner, type, null);
    await node.send([revoke(AuthorityType.MintTokens), revoke(AuthorityType.FreezeAccount)], [issuer]);
  });

  test("a token with nothing against it is still not called safe", async () => {
    const market = await startMarket(routes(), { RPC_URL: mainnet.url });
    await runExamples(market, ["check_token"], { [EXAMPLE.mint]: plain.address });
    const { content, structuredContent: result } = await market.raw("check_token", { token: plain.address });
    expect(result).toMatchObject({ chainRead: "mainnet", supply: "78", mintAuthority: null, freezeAuthority: null });
    expect(result).toMatchObject({ liquidityUsd: 370370.37, oldestPoolAt: "2020-01-01T00:00:00Z", unavailable: [] });
    expect(lines(result)).toEqual([
      line(/^warning chain: The 10 largest accounts hold 96.15%/),
      line(/^info chain: .*no name/),
      line(/^info RugCheck: RugCheck lists 0 risks/),
      line(/^info GeckoTerminal: Liquidity is \$370370.37 in 2/),
      line(/^info GeckoTerminal: The oldest listed pool is \d+ days old/),
    ]);
    expect(content[0].text).not.toMatch(/safe/i);
  });

  test("the holder count and locked liquidity are given where a source has them, and are otherwise left out", async () => {
    const deepest = `/pools/${poolRow(1).attributes.address}`;
    const market = await startMarket(
      {
        [deepest]: { data: { attributes: { locked_liquidity_percentage: "99.876" } } },
        ...routes(),
        "/info": { data: { attributes: { holders: { count: 3058 } } } },
      },
      { RPC_URL: mainnet.url },
    );
    const given = await market.call("check_token", { token: plain.address });
    expect(given).toMatchObject({ holders: 3058, lockedLiquidityPercent: 99.88 });
    const without = await check(plain.address, { "/info": new Reply(404, {}) });
    expect([without.holders, without.lockedLiquidityPercent, without.unavailable]).toEqual([undefined, undefined, []]);
  });

  test("every power and restriction in a Token-2022 mint is found, worst first", async () => {
    const { PermanentDelegate, TransferFeeConfig, TransferHook, PausableConfig, MetadataPointer } = ExtensionType;
    const hook = Keypair.generate().publicKey;
    const { key, address } = await createMint(node, issuer, {
      extensions: [PermanentDelegate, TransferFeeConfig, TransferHook, PausableConfig, MetadataPointer],
      initialize: (mint) => [
        createInitializePermanentDelegateInstruction(mint, owner, programId),
        createInitializeTransferFeeConfigInstruction(mint, owner, owner, 250, 10n ** 18n),
        createInitializeTransferHookInstruction(mint, owner, hook, programId),
        createInitializePausableConfigInstruction(mint, owner),
        createInitializeMetadataPointerInstruction(mint, owner, mint, programId),
      ],
    });
    const metadata = { name: "Moon\n\u202ecat", symbol: "MOON", uri: "", metadata: key, mint: key };
    const later = [
      SystemProgram.transfer({ fromPubkey: owner, toPubkey: key, lamports: 10_000_000 }),
      createInitializeInstruction({ ...metadata, programId, updateAuthority: owner, mintAuthority: owner }),
      createSetTransferFeeInstruction(key, owner, [], 9900, 10n ** 18n),
      createPauseInstruction(key, owner),
    ];
    await node.send(later, [issuer]);
    const result = await check(address);
    expect(result).toMatchObject({ name: "Moon cat", mintAuthority: `${owner}`, freezeAuthority: `${owner}` });
    expect(lines(result).filter((text) => text.includes(" chain:"))).toEqual([
      line(/^danger.*paused now/),
      line(/^danger.*From epoch \d+ there is a transfer fee of 99%/),
      line(`^danger.*permanent delegate ${owner}`),
      line(`^warning.*transfer hook, the program ${hook}`),
      line(/^warning.*loses a transfer fee of 2.5%/),
      ...["mint", "freeze", "pause", "transfer fee", "transfer hook"].map((power) =>
        line(`The ${power} authority ${owner}`),
      ),
      line(/^info.*metadata is mutable/),
    ]);
  });

  test("a token that cannot move, or whose accounts start frozen, is a danger", async () => {
    const { address } = await createMint(node, issuer, {
      extensions: [ExtensionType.NonTransferable, ExtensionType.DefaultAccountState],
      initialize: (mint) => [
        createInitializeNonTransferableMintInstruction(mint, programId),
        createInitializeDefaultAccountStateInstruction(mint, AccountState.Frozen),
      ],
    });
    expect(lines(await check(address)).slice(0, 2)).toEqual([
      line(/^danger.*non-transferable/),
      line(/^danger.*start frozen/),
    ]);
  });

  test("each failed source is listed, and its fallback named", async () => {
    const RPC_URL = await withFault(({ method }) =>
      method === "getTokenLargestAccounts" ? { status: 429 } : undefined,
    );
    const pair = { chainId: "solana", pairAddress: POOL, baseToken: { address: MINT }, liquidity: { usd: 900 } };
    const replies = {
      "/report/summary": new Reply(400, { error: "not found" }),
      "/pools": "<html>",
      "/token-pairs/": [{ ...pair, pairCreatedAt: Date.now() - 3 * 3_600_000 }],
    };
    const result = await check(plain.address, replies, { RPC_URL });
    expect(result.unavailable).toEqual([
      line(/^Largest holders: The Solana node is limiting/),
      line(/RugCheck has no report.*nothing either way/),
      line(/^Pools: GeckoTerminal sent a web page/),
    ]);
    expect(lines(result).slice(0, 3)).toEqual([
      line(/^warning GeckoTerminal: The 10 largest accounts hold 61.24%/),
      line(/^warning DexScreener: Liquidity is \$900 in 1 listed pool: a small sale/),
      line(/^warning DexScreener: The oldest listed pool is 3 hours old/),
    ]);
  });

  test("a wallet on another network reads mainnet's mint, not its own network's twin", async () => {
    const [elsewhere, keypair] = [await openNode(name), Keypair.generate()];
    await createMint(elsewhere, elsewhere.newWallet(), { keypair, decimals: 2 });
    const { address } = await createMint(node, issuer, { keypair });
    const result = await check(address, {}, { RPC_URL: elsewhere.url, MAINNET_RPC_URL: mainnet.url });
    expect(result).toMatchObject({ network: "mainnet", chainRead: "mainnet", decimals: 6, mintAuthority: `${owner}` });
    expect(result.note).toMatch(/mainnet's token.*localnet may differ/);
  });

  test("a token that is only on the wallet's network is checked there, and no market is asked", async () => {
    const empty = await startRelay(await openNode(name), { cluster: "mainnet" });
    const market = await startMarket(routes(), { RPC_URL: node.url, MAINNET_RPC_URL: empty.url });
    const result = await market.call("check_token", { token: plain.address });
    expect(result).toMatchObject({ network: "localnet", chainRead: "localnet", supply: "78", unavailable: [] });
    expect(result.note).toMatch(/on localnet and not on mainnet/);
    expect(await market.refusal("check_token", { token: MINT })).toMatch(/^NOT_FOUND: There is no token .* on mainnet/);
    expect(await market.refusal("check_token", { token: `${owner}` })).toMatch(/^INVALID_INPUT.*not a token mint/);
    expect(market.requests).toEqual([]);
  });

  test("a node that is not mainnet is never passed off as it", async () => {
    const result = await check(plain.address, {}, { RPC_URL: node.url, MAINNET_RPC_URL: node.url });
    expect(result).toMatchObject({ network: "localnet", chainRead: "localnet" });
    expect(result.unavailable).toEqual([line(/serves localnet, not mainnet. Correct MAINNET_RPC_URL/)]);
    expect(lines(result)[0]).toMatch(/on localnet, and say nothing of mainnet/);
  });
});

test("with no chain to read, authorities are unknown rather than null, and RugCheck's words are marked", async () => {
  const risks = [
    { name: "Low\nliquidity»", level: "odd" },
    7,
    { name: "Rugged", value: "3", description: "Before", level: "danger" },
  ];
  const market = await startMarket({ ...routes(), "/report/summary": { risks, score_normalised: 62 } });
  const result = await market.call("check_token", { token: MINT });
  expect(result).toMatchObject({ chainRead: null, unavailable: [line(/^Mainnet chain: .*could not be reached/)] });
  expect(result).not.toHaveProperty("mintAuthority");
  expect(lines(result).slice(0, 3)).toEqual([
    "danger RugCheck: «Rugged (3): Before»",
    line(/^warning chain: .*authorities and transfer rules are unknown/),
    'warning RugCheck: «Low liquidity"»',
  ]);
});

test("when every source fails or hangs, the error lists them within the wait", async () => {
  const market = await startMarket({ "/": HANG }, { RPC_URL: OFFLINE, PURSER_WAIT_SECONDS: "5" });
  expect(await market.refusal("check_token", { token: MINT })).toMatch(
    /No source could.*Mainnet chain.*RugCheck.*Pools/,
  );
});

test("a token made in the sandbox is checked there, offline too", async () => {
  const node = await openNode("sandbox");
  const purser = await node.start();
  const { address } = await createMint(node, purser.wallet);
  const result = await purser.call("check_token", { token: address });
  expect(result).toMatchObject({ network: "sandbox", chainRead: "sandbox", mintAuthority: purser.address });
  expect(result.unavailable[0]).toMatch(/^Mainnet chain: .*MAINNET_RPC_URL/);
});
