import * as spl from "@solana/spl-token";
import { describe, expect, test } from "vitest";
import { EXAMPLE } from "../../src/actions/examples.ts";
import { formatSol } from "../../src/core/amounts.ts";
import { createMint } from "../support/mints.ts";
import { NODES, newAddress, openNode } from "../support/nodes.ts";
import { runExamples } from "../support/purser.ts";
import { readMint, spentToday, strictPolicy } from "./support.ts";

describe.each(NODES)("minting and burning on %s", async (name) => {
  const node = await openNode(name);
  const issuer = async (options) => {
    const purser = await node.start();
    const mint = await createMint(node, purser.wallet, options);
    return { purser, mint, token: mint.address };
  };

  test.each([
    ["Token", spl.TOKEN_PROGRAM_ID],
    ["Token-2022", spl.TOKEN_2022_PROGRAM_ID],
  ])("%s: supply and balances move exactly, and once", async (_name, program) => {
    const { purser, mint, token } = await issuer({ program });
    const to = newAddress();
    await purser.call("mint_tokens", { token, amount: "9999999999.000001" });
    const gift = await purser.call("mint_tokens", { token, amount: 1.005, to });
    expect(gift).toMatchObject({ status: "confirmed", to, rent: formatSol(await node.lamports(mint.accountOf(to))) });
    expect(await purser.call("mint_tokens", { token, amount: "1.0050", to })).toMatchObject({ duplicate: true });
    expect(await node.tokens(to, token)).toBe(1_005_000n);

    expect((await purser.call("burn_tokens", { token, amount: "8.2" })).summary).toMatch(/cannot be undone/);
    expect(await node.tokens(purser.address, token)).toBe(9_999_999_990_800_001n);
    expect(await purser.call("burn_tokens", { token, amount: "all" })).toMatchObject({ amount: "9999999990.800001" });
    expect((await readMint(node, token)).supply).toBe(1_005_000n);
  });

  test("minting to another and burning count against the limits; minting to the wallet does not", async () => {
    const { purser, token } = await issuer();
    const friend = newAddress();
    const limits = { SOL: { perDay: "0.1" }, [token]: { perOperation: "10", perDay: "15" } };
    purser.setPolicy(strictPolicy({ limits, recipients: [friend] }));
    await purser.call("mint_tokens", { token, amount: "1000" });
    expect(await spentToday(purser, token)).toBe("0");
    expect(await purser.refusal("mint_tokens", { token, amount: "11", to: friend })).toMatch(
      /^POLICY_REFUSED.*takes 11 /,
    );
    expect(await purser.refusal("mint_tokens", { token, amount: "1", to: newAddress() })).toMatch(/not among/);
    await purser.call("mint_tokens", { token, amount: "10", to: friend });
    expect(await purser.refusal("burn_tokens", { token, amount: "6" })).toMatch(/24 hours to 16 /);
    await purser.call("burn_tokens", { token, amount: "5" });
    expect(await spentToday(purser, token)).toBe("15");
    expect((await readMint(node, token)).supply).toBe(1_005_000_000n);
  });

  test("what cannot work is refused with its cause", async () => {
    const { purser, mint, token } = await issuer();
    const account = await mint.give(purser.address, 5_000_000n);
    const foreign = await createMint(node, node.newWallet());
    const fixed = await purser.call("create_token", { name: "F", symbol: "F", initialSupply: "1", mintable: false });
    for (const [tool, input, cause] of [
      ["mint_tokens", { token: foreign.address, amount: "1" }, /mint authority of \w+ is \w+, not this wallet/],
      ["mint_tokens", { token: fixed.mint, amount: "1" }, /has no mint authority/],
      ["mint_tokens", { token, amount: "18446744073709" }, /At most 18446744073704.551615 more/],
      ["mint_tokens", { token, amount: "all" }, /Give a number/],
      ["mint_tokens", { token, amount: "1", to: token }, /^UNSAFE_RECIPIENT/],
      ["burn_tokens", { token, amount: "" }, /amount: This argument is missing/],
      ["burn_tokens", { token, amount: "5.1" }, /^INSUFFICIENT_FUNDS: The wallet has 5 /],
      ["burn_tokens", { token: "SOL", amount: "1" }, /not a token/],
    ])
      expect(await purser.refusal(tool, input)).toMatch(cause);
    await node.send([spl.createFreezeAccountInstruction(account, mint.key, purser.wallet.publicKey)], [purser.wallet]);
    expect(await purser.refusal("burn_tokens", { token, amount: "1" })).toMatch(/is frozen/);
    expect((await readMint(node, token)).supply).toBe(5_000_000n);
  });

  test("a non-transferable token can be minted and burnt", async () => {
    const { purser, token } = await issuer({
      extensions: [spl.ExtensionType.NonTransferable],
      initialize: (key) => [spl.createInitializeNonTransferableMintInstruction(key, spl.TOKEN_2022_PROGRAM_ID)],
    });
    await purser.call("mint_tokens", { token, amount: "3" });
    await purser.call("burn_tokens", { token, amount: "1" });
    expect(await node.tokens(purser.address, token)).toBe(2_000_000n);
  });

  test("a new mint that would be the size of a multisig, which the program pads, is still paid for", async () => {
    const purser = await node.start();
    const { mint } = await purser.call("create_token", { name: "n".repeat(34), symbol: "PAD" });
    expect((await node.account(mint)).data.length).toBe(spl.MULTISIG_SIZE + 2);
  });

  test("their examples run", async () => {
    const { purser, token } = await issuer();
    await runExamples(purser, ["mint_tokens", "burn_tokens"], { [EXAMPLE.mint]: token });
    expect(await node.tokens(purser.address, token)).toBe(400_000_000n);
  });
});
