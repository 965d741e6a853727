import * as spl from "@solana/spl-token";
import { PublicKey } from "@solana/web3.js";
import { describe, expect, test } from "vitest";
import { formatSol } from "../../src/core/amounts.ts";
import { createMint } from "../support/mints.ts";
import { NODES, newAddress, openNode, SOL } from "../support/nodes.ts";
import { runExamples } from "../support/purser.ts";
import { startRelay } from "../support/relay.ts";
import { readMint, spentToday, strictPolicy } from "./support.ts";

describe.each(NODES)("wrapping and closing on %s", async (name) => {
  const node = await openNode(name);
  const rent = await node.rent(spl.ACCOUNT_SIZE);

  /** An empty token account that is not the associated one. */
  function placeEmptyAccount(owner, mint) {
    const [address, data] = [newAddress(), Buffer.alloc(spl.ACCOUNT_SIZE)];
    data.set([...mint.key.toBytes(), ...owner.toBytes()]);
    data[108] = spl.AccountState.Initialized;
    node.setAccount(address, { lamports: rent, owner: mint.program, data });
    return address;
  }

  test("wrapping and unwrapping count only fees and rent, and lose only fees", async () => {
    const purser = await node.start();
    purser.setPolicy(strictPolicy());
    const { account } = await purser.call("wrap_sol", { amount: "8.2" });
    await purser.call("wrap_sol", { amount: "1.005 SOL" });
    expect(await node.tokens(purser.address, spl.NATIVE_MINT)).toBe(9_205_000_000n);
    expect(await purser.refusal("burn_tokens", { token: "WSOL", amount: "1" })).toMatch(/unwrap_sol/);
    expect(await purser.refusal("transfer", { token: "WSOL", amount: "1", to: newAddress() })).toMatch(
      /takes 1\.\d+ SOL/,
    );
    expect(await purser.refusal("unwrap_sol", { amount: "10" })).toMatch(/has 9.205 WSOL/);

    await purser.call("unwrap_sol", { amount: "0.205 WSOL" });
    expect(await node.tokens(purser.address, spl.NATIVE_MINT)).toBe(9n * SOL);
    expect(await purser.call("unwrap_sol")).toMatchObject({ amount: "9", reclaimed: formatSol(rent) });
    expect(await node.account(account)).toBeNull();
    expect(await node.lamports(purser.address)).toBe(100n * SOL - 20_000n);
    expect(await spentToday(purser, "SOL")).toBe(formatSol(rent + 20_000n));
  });

  test("31 planted accounts unwrap in as many transactions as it takes, past one that cannot be closed", async () => {
    const purser = await node.start();
    const rent = await node.rent(spl.ACCOUNT_SIZE);
    const plant = (closer) => {
      const [address, data] = [newAddress(), Buffer.alloc(spl.ACCOUNT_SIZE)];
      const own = { mint: spl.NATIVE_MINT, owner: purser.wallet.publicKey, amount: SOL / 100n, state: 1 };
      const closing = closer && { closeAuthorityOption: 1, closeAuthority: new PublicKey(closer) };
      const native = { isNativeOption: 1, isNative: rent };
      spl.AccountLayout.encode({ ...spl.AccountLayout.decode(data), ...own, ...native, ...closing }, data);
      node.setAccount(address, { lamports: rent + SOL / 100n, owner: spl.TOKEN_PROGRAM_ID, data });
      return address;
    };
    const planted = Array.from({ length: 31 }, () => plant());

    expect(await purser.call("unwrap_sol", { amount: "0.305" })).toMatchObject({
      status: "confirmed",
      amount: "0.305",
    });
    expect(await node.tokens(purser.address, spl.NATIVE_MINT)).toBe(SOL / 200n);

    plant(newAddress());
    expect(await purser.call("unwrap_sol")).toMatchObject({
      status: "confirmed",
      amount: "0.005",
      reclaimed: formatSol(31n * rent),
      warnings: expect.arrayContaining([expect.stringContaining("0.01 SOL stays wrapped")]),
    });
    for (const address of planted) expect(await node.account(address)).toBeNull();
    expect(await node.lamports(purser.address)).toBe(100n * SOL + 31n * (rent + SOL / 100n) - 4n * 5000n);
  });

  test("wrapping all leaves enough to unwrap", async () => {
    const purser = await node.start();
    expect(await purser.refusal("unwrap_sol")).toMatch(/no wrapped SOL/);
    expect(await purser.refusal("wrap_sol", { amount: "100" })).toMatch(/^INSUFFICIENT_FUNDS.*at most 99\.99/);
    await purser.call("wrap_sol", { amount: "all" });
    expect(await node.lamports(purser.address)).toBeLessThan(SOL / 500n);
    await purser.call("unwrap_sol", { amount: "all" });
    expect(await node.lamports(purser.address)).toBe(100n * SOL - 10_000n);
  });

  test("SOL is not wrapped into an account that a delegate can draw on", async () => {
    const purser = await node.start();
    const { account } = await purser.call("wrap_sol", { amount: "1" });
    const [source, delegate] = [account, newAddress()].map((address) => new PublicKey(address));
    await node.send(
      [spl.createApproveInstruction(source, delegate, purser.wallet.publicKey, 50n * SOL)],
      [purser.wallet],
    );
    expect(await purser.refusal("wrap_sol", { amount: "2" })).toMatch(`UNSAFE_RECIPIENT: ${delegate} could take`);
  });

  test("60 empty accounts close in three transactions, and no other is touched", async () => {
    const purser = await node.start();
    const me = purser.wallet.publicKey;
    const [mint, frozen, lent] = await Promise.all([0, 1, 2].map(() => createMint(node, purser.wallet)));
    const kept = [await mint.give(me, 1n), await frozen.give(me, 0n), await lent.give(me, 0n)];
    const handOver = spl.createSetAuthorityInstruction(kept[2], me, spl.AuthorityType.CloseAccount, mint.key);
    await node.send([spl.createFreezeAccountInstruction(kept[1], frozen.key, me), handOver], [purser.wallet]);
    const empty = Array.from({ length: 60 }, () => placeEmptyAccount(me, mint));
    const before = await node.lamports(me);
    purser.setPolicy(strictPolicy());

    const expected = { closed: 60, reclaimed: formatSol(60n * rent) };
    expect(await purser.call("close_empty_accounts", { dryRun: true })).toMatchObject(expected);
    const result = await purser.call("close_empty_accounts");
    expect(result).toMatchObject({ ...expected, status: "confirmed", fee: "0.000015" });
    expect(result.warnings.toSorted()).toEqual([
      "1 left open: another address is the close authority.",
      "1 left open: frozen.",
    ]);
    expect(await node.lamports(me)).toBe(before + 60n * rent - 15_000n);
    for (const address of empty) expect(await node.account(address)).toBeNull();
    for (const address of kept) expect(await node.lamports(address)).toBe(rent);
    expect(await spentToday(purser, "SOL")).toBe("0.000015");
  });

  test("a deposit that arrives meanwhile is safe, and a repeat closes only the rest", async () => {
    const relay = await startRelay(node);
    const purser = await node.start({ RPC_URL: relay.url });
    const mint = await createMint(node, purser.wallet);
    const [paid, ...rest] = Array.from({ length: 30 }, () => placeEmptyAccount(purser.wallet.publicKey, mint));
    const deposit = spl.createMintToInstruction(mint.key, new PublicKey(paid), purser.wallet.publicKey, 9n);
    let landing: Promise<string>;
    relay.fault = async ({ method }) => {
      if (method !== "sendTransaction") return;
      landing ??= node.send([deposit], [purser.wallet]);
      await landing;
    };
    const first = await purser.call("close_empty_accounts");
    const open = (await Promise.all(rest.map((address) => node.account(address)))).filter(Boolean);
    expect(first).toMatchObject({ status: "failed", closed: 29 - open.length });

    expect(await purser.call("close_empty_accounts")).toMatchObject({
      status: "confirmed",
      closed: 29,
      reclaimed: formatSol(29n * rent),
    });
    expect(await node.tokens(purser.address, mint.address)).toBe(9n);
  });

  test("an account that holds only withheld transfer fees closes, and the fees go to the mint", async () => {
    const [purser, issuer, program] = [await node.start(), node.newWallet(), spl.TOKEN_2022_PROGRAM_ID];
    const mint = await createMint(node, issuer, {
      extensions: [spl.ExtensionType.TransferFeeConfig],
      initialize: (key) => [spl.createInitializeTransferFeeConfigInstruction(key, null, null, 100, 1000n, program)],
    });
    const [source, account] = [await mint.give(issuer.publicKey, 500n), await mint.give(purser.address, 0n)];
    const pay = spl.createTransferCheckedInstruction(source, mint.key, account, issuer.publicKey, 500n, 6, [], program);
    await node.send([pay], [issuer]);
    await purser.call("burn_tokens", { token: mint.address, amount: "all" });
    purser.setPolicy(strictPolicy());
    await runExamples(purser, ["close_empty_accounts"]);
    expect(await node.account(account)).toBeNull();
    expect(spl.getTransferFeeConfig(await readMint(node, mint.address)).withheldAmount).toBe(5n);
  });

  test("their examples run", async () => runExamples(await node.start(), ["wrap_sol", "unwrap_sol"]));
});
