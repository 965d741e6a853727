import { SystemProgram } from "@solana/web3.js";
import { expect, test } from "vitest";
import { newAddress, openNode, SOL } from "../support/nodes.ts";
import { startPurser } from "../support/purser.ts";
import { startRelay } from "../support/relay.ts";

const node = await openNode("sandbox");
const [mainnet, devnet] = [
  await startRelay(node, { cluster: "mainnet" }),
  await startRelay(node, { cluster: "devnet" }),
];
const [payer, owner] = [node.newWallet(), newAddress()];
const payment = SystemProgram.transfer({ fromPubkey: payer.publicKey, toPubkey: owner, lamports: 3n * SOL });
const signature = await node.send([payment], [payer]);
/** A default install: the wallet is on a sandbox of its own. */
const purser = await startPurser({
  MAINNET_RPC_URL: mainnet.url,
  DEVNET_RPC_URL: devnet.url,
  TESTNET_RPC_URL: devnet.url,
});

test("a miss on the sandbox says how to look on mainnet, and that finds it", async () => {
  const hint = /sandbox.*network: mainnet/;
  expect(await purser.call("get_balance", { owner })).toMatchObject({ amount: "0", note: expect.stringMatching(hint) });
  expect(await purser.refusal("explain_transaction", { signature })).toMatch(hint);
  expect(await purser.refusal("get_portfolio", { owner: "shop.sol" })).toMatch(hint);
  expect(await purser.refusal("get_balance", { owner, token: "USDT" })).toMatch(hint);
  expect(mainnet.requests).toEqual([]);

  for (const network of ["mainnet", "Mainnet", "mainnet-beta"])
    expect(await purser.call("get_balance", { owner, network })).toEqual({
      network: "mainnet",
      owner,
      token: "SOL",
      amount: "3",
    });
  expect(await purser.call("explain_transaction", { signature, network: "devnet" })).toMatchObject({
    network: "devnet",
    explorerUrl: expect.stringContaining("cluster=devnet"),
  });
  expect([mainnet.count("getGenesisHash"), mainnet.count("getTransaction")]).toEqual([1, 0]);
});

test("reading another network moves no signature there, and no tool that writes takes network", async () => {
  await purser.call("get_activity", { address: owner, network: "mainnet" });
  expect(await purser.refusal("transfer", { to: owner, amount: "1", network: "mainnet" })).toMatch(
    /no argument "network"/,
  );
  expect(await purser.call("transfer", { to: owner, amount: "1" })).toMatchObject({ network: "sandbox" });
  expect([await node.lamports(owner), mainnet.count("sendTransaction")]).toEqual([3n * SOL, 0]);

  const taking = (await purser.client.listTools()).tools.filter(({ inputSchema }) => inputSchema.properties.network);
  expect(taking.filter(({ annotations }) => !annotations.readOnlyHint)).toEqual([]);
  const names = taking.map(({ name }) => name);
  expect(names).toEqual(expect.arrayContaining(["get_portfolio", "list_stakes", "simulate_transaction", "get_nft"]));
  for (const name of ["get_wallet", "get_operations", "create_payment_request", "check_token"])
    expect(names).not.toContain(name);
});

test("a node of the wrong cluster, or one that is down, is blamed on its own setting", async () => {
  expect(await purser.refusal("get_balance", { network: "testnet" })).toMatch(
    /^INVALID_SETTING: The node serves devnet, not testnet. Correct TESTNET_RPC_URL/,
  );
  expect(await (await startPurser()).refusal("get_balance", { network: "devnet" })).toMatch(/check DEVNET_RPC_URL/);
});

test("the wallet's own network is read through its own node", async () => {
  const own = await node.start({ RPC_URL: mainnet.url });
  expect(await own.call("get_balance", { network: "mainnet" })).toMatchObject({ amount: "100" });
});

test("an airdrop can go to another address", async () => {
  const [{ call, address }, to] = [await node.start(), newAddress()];
  expect(await call("request_airdrop", { to, amount: "2" })).toMatchObject({ status: "confirmed", owner: to });
  expect([await node.lamports(to), await node.lamports(address)]).toEqual([2n * SOL, 100n * SOL]);
});
