import * as spl from "@solana/spl-token";
import { PublicKey, SystemProgram } from "@solana/web3.js";
import { describe, expect, test } from "vitest";
import { EXAMPLE } from "../../src/actions/examples.ts";
import { createMint } from "../support/mints.ts";
import { NODES, newAddress, openNode } from "../support/nodes.ts";
import { decideAsOwner } from "../support/owner.ts";
import { runExamples } from "../support/purser.ts";
import { readMetadata, readMint, readTokenAccount, strictPolicy } from "./support.ts";

const PROGRAM = spl.TOKEN_2022_PROGRAM_ID;
const VAULT = String(PublicKey.findProgramAddressSync([Buffer.from("vault")], PROGRAM)[0]);

describe.each(NODES)("token administration on %s", async (name) => {
  const node = await openNode(name);
  const issuer = async () => {
    const purser = await node.start();
    const { mint } = await purser.call("create_token", { name: "Harbour", symbol: "HRB", freezable: true });
    return { purser, token: mint };
  };

  test("giving up or handing over an authority follows overLimit, and says that it cannot be undone", async () => {
    const { purser, token } = await issuer();
    const heir = newAddress();
    const changes = [
      { token, authority: "mint", revoke: true },
      { token, authority: "freeze", newAuthority: heir },
      { token, authority: "Metadata", revoke: "true" },
    ];
    for (const input of changes) {
      purser.setPolicy(strictPolicy({ recipients: [heir] }));
      expect(await purser.refusal("set_token_authority", input)).toMatch(/^POLICY_REFUSED: The \w+ authority of/);
      purser.setPolicy(strictPolicy({ recipients: [heir], overLimit: "ask" }));
      const before = await node.account(token);
      const asked = await purser.call("set_token_authority", input);
      expect(asked).toMatchObject({ status: "needs_approval", summary: expect.stringMatching(/cannot be undone/) });
      expect(await node.account(token)).toEqual(before);
      await decideAsOwner(purser, asked.operationId);
      expect(await purser.call("set_token_authority", input)).toMatchObject({ status: "confirmed" });
    }
    expect(await readMint(node, token)).toMatchObject({ mintAuthority: null, freezeAuthority: new PublicKey(heir) });
    expect((await readMetadata(node, token)).updateAuthority).toBeUndefined();
    expect(await purser.refusal("update_token_metadata", { token, name: "Late" })).toMatch(/no metadata authority/);
  });

  test("no authority is lost through an empty argument or an address that cannot sign", async () => {
    const { purser, token } = await issuer();
    for (const [input, cause] of [
      [{}, /not said what becomes/],
      [{ newAuthority: "" }, /not said what becomes/],
      [{ newAuthority: null, revoke: false }, /not said what becomes/],
      [{ newAuthority: "none" }, /^INVALID_INPUT: newAuthority/],
      [{ newAuthority: newAddress(), revoke: true }, /contradict/],
      [{ authority: "", revoke: true }, /authority: This argument is missing/],
      [{ newAuthority: purser.address }, /this wallet itself/],
      [{ newAuthority: token }, /^UNSAFE_RECIPIENT/],
      [{ newAuthority: String(SystemProgram.programId), allowProgramOwner: true }, /^UNSAFE_RECIPIENT/],
      [{ newAuthority: VAULT }, /^UNSAFE_RECIPIENT.*allowProgramOwner/],
      [{ authority: "pause", revoke: true }, /has no pause authority/],
    ])
      expect(await purser.refusal("set_token_authority", { token, authority: "mint", ...input })).toMatch(cause);
    expect((await readMint(node, token)).mintAuthority).toEqual(purser.wallet.publicKey);

    await purser.call("set_token_authority", {
      token,
      authority: "mint",
      newAuthority: VAULT,
      allowProgramOwner: true,
    });
    expect(String((await readMint(node, token)).mintAuthority)).toBe(VAULT);
  });

  test("each of Token-2022's own authorities can be handed over", async () => {
    const purser = await node.start();
    const [me, heir, Type] = [purser.wallet.publicKey, newAddress(), spl.ExtensionType];
    const kinds = [
      ["close", Type.MintCloseAuthority, (mint) => spl.getMintCloseAuthority(mint).closeAuthority],
      ["metadata-pointer", Type.MetadataPointer, (mint) => spl.getMetadataPointerState(mint).authority],
      ["permanent-delegate", Type.PermanentDelegate, (mint) => spl.getPermanentDelegate(mint).delegate],
      ["transfer-fee", Type.TransferFeeConfig, (mint) => spl.getTransferFeeConfig(mint).transferFeeConfigAuthority],
      ["fee-withdrawal", Type.TransferFeeConfig, (mint) => spl.getTransferFeeConfig(mint).withdrawWithheldAuthority],
      ["transfer-hook", Type.TransferHook, (mint) => spl.getTransferHook(mint).authority],
      ["scale", Type.ScaledUiAmountConfig, (mint) => spl.getScaledUiAmountConfig(mint).authority],
      ["pause", Type.PausableConfig, (mint) => spl.getPausableConfig(mint).authority],
    ];
    const rich = await createMint(node, purser.wallet, {
      extensions: [...new Set(kinds.map(([, type]) => type))],
      initialize: (key) => [
        spl.createInitializeMintCloseAuthorityInstruction(key, me, PROGRAM),
        spl.createInitializeMetadataPointerInstruction(key, me, key, PROGRAM),
        spl.createInitializePermanentDelegateInstruction(key, me, PROGRAM),
        spl.createInitializeTransferFeeConfigInstruction(key, me, me, 1, 1n, PROGRAM),
        spl.createInitializeTransferHookInstruction(key, me, PublicKey.default, PROGRAM),
        spl.createInitializeScaledUiAmountConfigInstruction(key, me, 1, PROGRAM),
        spl.createInitializePausableConfigInstruction(key, me, PROGRAM),
      ],
    });
    const bond = await createMint(node, purser.wallet, {
      extensions: [Type.InterestBearingConfig],
      initialize: (key) => [spl.createInitializeInterestBearingMintInstruction(key, me, 5, PROGRAM)],
    });
    const rate = ["interest-rate", 0, (mint) => spl.getInterestBearingMintConfigState(mint).rateAuthority, bond];
    for (const [authority, , holderOf, { address: token } = rich] of [...kinds, rate]) {
      await purser.call("set_token_authority", { token, authority, newAuthority: heir });
      expect(String(holderOf(await readMint(node, token))), authority).toBe(heir);
    }
  });

  test("metadata grows and shrinks under a recipients list, and what is left out stays", async () => {
    const { purser, token } = await issuer();
    purser.setPolicy(strictPolicy());
    // With this name the mint would be the size of a multisig, which the program pads.
    await purser.call("update_token_metadata", { token, name: "n".repeat(34) });
    const uri = `https://example.org/${"x".repeat(200)}.json`;
    const grown = await purser.call("update_token_metadata", { token, name: "Hafen ⚓", symbol: "HRB", uri });
    expect(grown).toMatchObject({ status: "confirmed", updated: ["name", "uri"] });
    const { data, lamports } = await node.account(token);
    expect(lamports).toBe(await node.rent(data.length));

    expect(await purser.call("update_token_metadata", { token, symbol: "H", uri: "" })).toMatchObject({ rent: "0" });
    expect(await readMetadata(node, token)).toMatchObject({ name: "Hafen ⚓", symbol: "H", uri });
    expect(await purser.refusal("update_token_metadata", { token })).toMatch(/Nothing would change/);
    const classic = await createMint(node, purser.wallet);
    expect(await purser.refusal("update_token_metadata", { token: classic.address, name: "C" })).toMatch(
      /^UNSUPPORTED/,
    );
  });

  test("a holder is frozen by wallet address and thawed by token account, under a recipients list", async () => {
    const purser = await node.start();
    const mint = await createMint(node, purser.wallet);
    const [token, owner] = [mint.address, newAddress()];
    const account = String(await mint.give(owner, 7n));
    purser.setPolicy(strictPolicy());
    expect(await purser.refusal("thaw_token_account", { token, owner })).toMatch(/is not frozen/);
    expect(await purser.call("freeze_token_account", { token, owner })).toMatchObject({ accounts: [account] });
    expect(await readTokenAccount(node, account)).toMatchObject({ isFrozen: true, amount: 7n });
    expect(await purser.call("thaw_token_account", { token, owner: account })).toMatchObject({ owner });
    expect(await readTokenAccount(node, account)).toMatchObject({ isFrozen: false });

    expect(await purser.refusal("freeze_token_account", { token, owner: newAddress() })).toMatch(/^NOT_FOUND/);
    const other = await createMint(node, purser.wallet);
    expect(await purser.refusal("freeze_token_account", { token: other.address, owner: account })).toMatch(
      /another mint/,
    );
  });

  test("where accounts open frozen, thawing admits a new holder", async () => {
    const purser = await node.start();
    const { address: token } = await createMint(node, purser.wallet, {
      extensions: [spl.ExtensionType.DefaultAccountState],
      initialize: (key) => [spl.createInitializeDefaultAccountStateInstruction(key, spl.AccountState.Frozen, PROGRAM)],
    });
    const owner = newAddress();
    expect(await purser.refusal("mint_tokens", { token, amount: "1", to: owner })).toMatch(/opened frozen/);
    await purser.call("thaw_token_account", { token, owner });
    await purser.call("mint_tokens", { token, amount: "1", to: owner });
    expect(await node.tokens(owner, token)).toBe(1_000_000n);

    await purser.call("thaw_token_account", { token, owner: purser.address });
    expect(await purser.refusal("close_empty_accounts")).toMatch(/1 left open: a new one would open frozen/);
    expect(await purser.call("close_empty_accounts", { token })).toMatchObject({ closed: 1 });
  });

  test("their examples run", async () => {
    const { purser, token } = await issuer();
    await purser.call("mint_tokens", { token, amount: "1", to: EXAMPLE.recipient });
    const tools = ["update_token_metadata", "freeze_token_account", "thaw_token_account", "set_token_authority"];
    await runExamples(purser, tools, { [EXAMPLE.mint]: token });
  });
});
