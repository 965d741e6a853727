import { ExtensionType, getExtensionData, TOKEN_2022_PROGRAM_ID, unpackMint } from "@solana/spl-token";
import { unpack } from "@solana/spl-token-metadata";
import { PublicKey } from "@solana/web3.js";
import { describe, expect, test } from "vitest";
import { formatSol } from "../../src/core/amounts.ts";
import { NODES, newAddress, openNode } from "../support/nodes.ts";
import { runExamples } from "../support/purser.ts";

describe.each(NODES)("create_token on %s", async (name) => {
  const node = await openNode(name);
  const purser = await node.start();
  const readMint = async (mint) => unpackMint(new PublicKey(mint), await node.account(mint), TOKEN_2022_PROGRAM_ID);

  test("makes the mint, its metadata and an exact supply in one transaction", async () => {
    const before = await node.lamports(purser.address);
    const input = { name: "Münze ⚓", symbol: "MNZ", uri: "https://example.org/m.json", initialSupply: 9999999999 };
    const result = await purser.call("create_token", input);
    expect(result).toMatchObject({
      status: "confirmed",
      supply: "9999999999",
      mintAuthority: purser.address,
      freezeAuthority: null,
    });
    expect(result.changes).toContainEqual({ owner: purser.address, token: result.mint, amount: "9999999999" });

    const mint = await readMint(result.mint);
    expect(mint).toMatchObject({
      supply: 9_999_999_999_000_000_000n,
      decimals: 9,
      mintAuthority: purser.wallet.publicKey,
      freezeAuthority: null,
    });
    expect(unpack(getExtensionData(ExtensionType.TokenMetadata, mint.tlvData))).toMatchObject({
      name: input.name,
      symbol: "MNZ",
      uri: input.uri,
    });
    expect(await node.tokens(purser.address, result.mint)).toBe(mint.supply);
    expect(formatSol(before - (await node.lamports(purser.address)) - 5000n)).toBe(result.rent);

    await purser.call("transfer", { to: newAddress(), amount: "0.000000001", token: result.mint });
    expect(await purser.call("get_balance", { token: result.mint })).toMatchObject({ amount: "9999999998.999999999" });
  });

  test("a fixed supply has no mint authority, and a freeze authority only on request", async () => {
    const input = {
      name: "Fixed",
      symbol: "FIX",
      decimals: "0",
      initialSupply: "21",
      mintable: "false",
      freezable: true,
    };
    const result = await purser.call("create_token", input);
    expect(result).toMatchObject({ mintAuthority: null, freezeAuthority: purser.address });
    expect(await readMint(result.mint)).toMatchObject({
      supply: 21n,
      mintAuthority: null,
      freezeAuthority: purser.wallet.publicKey,
    });
  });

  test("a repeat gives the first mint, not a second", async () => {
    const first = await purser.call("create_token", { name: "Once", symbol: "ONE" });
    const repeat = await purser.call("create_token", {
      name: "Once",
      symbol: "ONE",
      decimals: 9,
      initialSupply: "0.0",
    });
    expect(repeat).toMatchObject({ duplicate: true, mint: first.mint, signature: first.signature });
    expect((await readMint(first.mint)).supply).toBe(0n);
  });

  test("a mint that is padded past a multisig's size can be sent and inspected", async () => {
    const { mint } = await purser.call("create_token", { name: "n".repeat(34), symbol: "PAD", initialSupply: "1" });
    const to = newAddress();
    await purser.call("transfer", { to, amount: "1", token: mint });
    expect([(await node.account(mint)).data.length, await node.tokens(to, mint)]).toEqual([357, 1_000_000_000n]);
    expect(await purser.text("inspect_address", { address: mint })).toContain(purser.address);
  });

  test("a dry run makes nothing", async () => {
    const { status, mint } = await purser.call("create_token", {
      name: "Dry",
      symbol: "DRY",
      initialSupply: "1",
      dryRun: true,
    });
    expect([status, await node.account(mint)]).toEqual(["preview", null]);
  });

  test.each([
    [{ initialSupply: "18446744074" }, /maximum with 9 decimals is 18446744073.709551615/],
    [{ initialSupply: "1.5", decimals: 0 }, /never rounded/],
    [{ mintable: false }, /Give an initialSupply/],
    [{ name: "n".repeat(65) }, /at most 64 bytes/],
    [{ uri: "logo.png" }, /Not a URL/],
  ])("%j is refused", async (input, cause) => {
    expect(await purser.refusal("create_token", { name: "Bad", symbol: "BAD", ...input })).toMatch(cause);
  });

  test("its examples run", () => runExamples(purser, ["create_token"]));
});
