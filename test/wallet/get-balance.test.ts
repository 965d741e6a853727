import {
  ACCOUNT_SIZE,
  createInitializeAccount3Instruction,
  createMintToInstruction,
  TOKEN_2022_PROGRAM_ID,
  TOKEN_PROGRAM_ID,
} from "@solana/spl-token";
import { Keypair, SystemProgram } from "@solana/web3.js";
import { describe, expect, test } from "vitest";
import { EXAMPLE } from "../../src/actions/examples.ts";
import { createMint } from "../support/mints.ts";
import { NODES, newAddress, openNode } from "../support/nodes.ts";
import { runExamples } from "../support/purser.ts";
import { startRelay } from "../support/relay.ts";

describe.each(NODES)("get_balance on %s", async (name) => {
  const node = await openNode(name);
  const purser = await node.start();

  test("reads the wallet's SOL, with optional arguments left out, null or empty", async () => {
    for (const input of [{}, { owner: null, token: "" }, { token: "sol" }]) {
      expect(await purser.call("get_balance", input)).toEqual({
        network: node.network,
        owner: purser.address,
        token: "SOL",
        amount: "100",
      });
    }
  });

  test.each([TOKEN_PROGRAM_ID, TOKEN_2022_PROGRAM_ID])(
    "adds up accounts outside the associated one (%s)",
    async (program) => {
      const issuer = node.newWallet();
      const mint = await createMint(node, issuer, { program, decimals: 9 });
      await mint.give(purser.address, 9_007_199_254_740_993n);
      const extra = Keypair.generate();
      const lamports = Number(await node.rent(ACCOUNT_SIZE));
      const instructions = [
        SystemProgram.createAccount({
          fromPubkey: issuer.publicKey,
          newAccountPubkey: extra.publicKey,
          lamports,
          space: ACCOUNT_SIZE,
          programId: program,
        }),
        createInitializeAccount3Instruction(extra.publicKey, mint.key, purser.wallet.publicKey, program),
        createMintToInstruction(mint.key, extra.publicKey, issuer.publicKey, 2n, [], program),
      ];
      await node.send(instructions, [issuer, extra]);
      expect(await purser.call("get_balance", { token: mint.address })).toMatchObject({ amount: "9007199.254740995" });
      await runExamples(purser, ["get_balance"], { [EXAMPLE.mint]: mint.address });
    },
  );

  test("no account means 0, and only the sandbox says that it is not the real chain", async () => {
    const { amount, note } = await purser.call("get_balance", {
      owner: ` https://solscan.io/account/${newAddress()} `,
    });
    expect(amount).toBe("0");
    expect(note ?? "").toMatch(name === "sandbox" ? /not the real chain/ : /^$/);
  });

  test("a mint that does not exist is an error, not 0", async () => {
    expect(await purser.refusal("get_balance", { token: newAddress() })).toMatch(/^NOT_FOUND: There is no token/);
  });

  test("takes one round trip, and a failed read is an error, not 0", async () => {
    const relay = await startRelay(node);
    const relayed = await node.start({ RPC_URL: relay.url });
    await relayed.call("get_balance");
    expect(await relay.roundTrips(() => relayed.call("get_balance"))).toBe(1);
    relay.fault = () => ({ status: 503 });
    expect(await relayed.refusal("get_balance")).toMatch(/^UPSTREAM_UNAVAILABLE/);
  });
});
