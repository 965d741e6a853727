import { spawn } from "node:child_process";
import { randomInt } from "node:crypto";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import * as kit from "@solana/kit";
import * as spl from "@solana/spl-token";
import { AddressLookupTableProgram, Connection, Keypair, PublicKey, SystemProgram } from "@solana/web3.js";
import { getTransferSolInstruction } from "@solana-program/system";
import fc from "fast-check";
import { expect, test } from "vitest";
import WebSocket from "ws";
import { runCommand } from "../support/clients.ts";
import { HAS_SURFPOOL, openNode } from "../support/nodes.ts";
import { atEnd, testEnv } from "../support/purser.ts";
import { newAddress, openSandbox, SOL } from "./support.ts";

const MEMO = "MemoSq4gqABAXKb96qnH8TysNcWxMyWCqXgDLGmfcHr";
const node = await openNode("sandbox");
const env = testEnv({ PURSER_HOME: node.home });

/** The built command, on a pair of ports below those that the system hands out. */
async function serve() {
  const port = randomInt(20_000, 30_000);
  const child = spawn(process.execPath, ["dist/server.js", "sandbox", "serve", "--port", `${port}`], { env });
  atEnd(() => child.kill());
  const [said] = await Promise.race([once(child.stdout, "data"), once(child.stderr, "data")]);
  if (`${said}`.includes("EADDRINUSE")) return serve();
  expect(`${said}`).toContain(`http://127.0.0.1:${port}`);
  return port;
}
const port = await serve();
const [url, wsUrl] = [`http://127.0.0.1:${port}`, `ws://127.0.0.1:${port + 1}`];

async function post(body, headers = {}) {
  const [reply] = await once(request(url, { method: "POST", headers, agent: false }).end(body), "response");
  return { status: reply.statusCode, headers: reply.headers, text: Buffer.concat(await reply.toArray()).toString() };
}

test("web3.js and spl-token make a token, confirm by subscription, and read it parsed", async () => {
  const connection = new Connection(url, "confirmed");
  const payer = Keypair.generate();
  const seen = [];
  const watching = connection.onAccountChange(payer.publicKey, ({ lamports }) => seen.push(lamports));
  await connection.confirmTransaction(await connection.requestAirdrop(payer.publicKey, 1e9));
  const mint = await spl.createMint(connection, payer, payer.publicKey, null, 2);
  const { address } = await spl.getOrCreateAssociatedTokenAccount(connection, payer, mint, payer.publicKey);
  const signature = await spl.mintTo(connection, payer, mint, address, payer, 150);
  expect(await node.tokens(payer.publicKey, mint)).toBe(150n);

  const { value } = await connection.getParsedTokenAccountsByOwner(payer.publicKey, { mint });
  expect(value[0].account.data.parsed.info.tokenAmount.uiAmountString).toBe("1.5");
  const [minted] = await connection.getParsedTransactions([signature]);
  expect(minted.transaction.message.instructions[0].parsed).toMatchObject({ type: "mintTo", info: { amount: "150" } });
  await expect.poll(() => seen.at(-1), { timeout: 10_000 }).toBe(Number(await node.lamports(payer.publicKey)));
  await connection.removeAccountChangeListener(watching);
});

test("kit takes an airdrop, and sends and confirms a payment", async () => {
  const client = { rpc: kit.createSolanaRpc(url), rpcSubscriptions: kit.createSolanaRpcSubscriptions(wsUrl) };
  const [source, destination, commitment] = [await kit.generateKeyPairSigner(), `${newAddress()}`, "confirmed"];
  await kit.airdropFactory(client)({ recipientAddress: source.address, lamports: 2n * SOL, commitment });
  const { value: lifetime } = await client.rpc.getLatestBlockhash().send();
  const message = kit.pipe(
    kit.createTransactionMessage({ version: 0 }),
    (m) => kit.setTransactionMessageFeePayerSigner(source, m),
    (m) => kit.setTransactionMessageLifetimeUsingBlockhash(lifetime, m),
    (m) => kit.appendTransactionMessageInstruction(getTransferSolInstruction({ source, destination, amount: SOL }), m),
  );
  await kit.sendAndConfirmTransactionFactory(client)(await kit.signTransactionMessageWithSigners(message), {
    commitment,
  });
  expect(await node.lamports(destination)).toBe(SOL);
});

test("only this machine's names and pages are answered, and sizes are capped", async () => {
  const health = '{"id":1,"method":"getHealth"}';
  for (const headers of [{ host: "shop.example" }, { origin: "https://shop.example" }, { origin: "null" }]) {
    expect((await post(health, headers)).status).toBe(403);
    expect(`${await once(new WebSocket(wsUrl, { headers }), "error")}`).toContain("403");
  }
  const origin = "http://localhost:5173";
  expect((await post(health, { origin })).headers["access-control-allow-origin"]).toBe(origin);
  expect((await post("", { "content-length": "300000" })).status).toBe(413);
  expect((await post(`[${Array(257).fill(health)}]`)).text).toContain("1 to 256");
  expect(JSON.parse((await post("{")).text).error.code).toBe(-32700);
  expect(JSON.parse((await post(`[${health},null,{"id":"b","method":"x"}]`)).text)).toMatchObject([
    { id: 1, result: "ok" },
    { id: null, error: { code: -32600 } },
    { id: "b", error: { code: -32601 } },
  ]);
  expect((await runCommand(["sandbox", "serve", "--port", `${port}`], env)).stderr).toMatch(/EADDRINUSE.*--port/s);
});

test.runIf(HAS_SURFPOOL).each([spl.TOKEN_PROGRAM_ID, spl.TOKEN_2022_PROGRAM_ID])(
  "parsed accounts and transactions equal Surfpool's, under %s",
  async (program) => {
    const [payer, mintKeys, other] = [Keypair.generate(), Keypair.generate(), newAddress()];
    const [me, mint] = [payer.publicKey, mintKeys.publicKey];
    const [mine, theirs] = [me, other].map((owner) => spl.getAssociatedTokenAddressSync(mint, owner, false, program));
    const is2022 = program === spl.TOKEN_2022_PROGRAM_ID;
    const { TransferFeeConfig, MetadataPointer, PermanentDelegate, MintCloseAuthority } = spl.ExtensionType;
    const space = spl.getMintLen(
      is2022 ? [TransferFeeConfig, MetadataPointer, PermanentDelegate, MintCloseAuthority] : [],
    );
    const metadata = { name: "Tea", symbol: "TEA", uri: "", mint, updateAuthority: me };
    const extensions = () => [
      spl.createInitializeTransferFeeConfigInstruction(mint, me, null, 0, 9n, program),
      spl.createInitializeMetadataPointerInstruction(mint, null, mint, program),
      spl.createInitializePermanentDelegateInstruction(mint, me, program),
      spl.createInitializeMintCloseAuthorityInstruction(mint, me, program),
    ];
    const making = [
      SystemProgram.createAccount({ fromPubkey: me, newAccountPubkey: mint, lamports: 1e8, space, programId: program }),
      ...(is2022 ? extensions() : []),
      spl.createInitializeMint2Instruction(mint, 2, me, me, program),
      ...(is2022
        ? [spl.createInitializeInstruction({ ...metadata, programId: program, metadata: mint, mintAuthority: me })]
        : []),
    ];
    const using = [
      spl.createAssociatedTokenAccountInstruction(me, mine, me, mint, program),
      spl.createAssociatedTokenAccountIdempotentInstruction(me, theirs, other, mint, program),
      spl.createMintToInstruction(mint, mine, me, 500, [], program),
      spl.createMintToCheckedInstruction(mint, mine, me, 50, 2, [], program),
      spl.createTransferCheckedInstruction(mine, mint, theirs, me, 125, 2, [], program),
      ...(is2022 ? [] : [spl.createTransferInstruction(mine, theirs, me, 1, [payer], program)]),
      spl.createBurnInstruction(mine, mint, me, 1, [], program),
      spl.createBurnCheckedInstruction(mine, mint, me, 1, 2, [], program),
      spl.createApproveInstruction(mine, other, me, 3, [], program),
      spl.createRevokeInstruction(mine, me, [], program),
      spl.createApproveCheckedInstruction(mine, mint, other, me, 7, 2, [], program),
      spl.createFreezeAccountInstruction(theirs, mint, me, [], program),
      SystemProgram.transfer({ fromPubkey: me, toPubkey: other, lamports: SOL }),
      { programId: new PublicKey(MEMO), keys: [], data: Buffer.from("thé") },
    ];
    const surfpool = await openNode("surfpool");
    const options = { encoding: "jsonParsed", commitment: "confirmed" };
    const read = async (chain) => {
      chain.fund(`${me}`);
      const signatures = [await chain.send(making, [payer, mintKeys]), await chain.send(using, [payer])];
      const [made, used] = await Promise.all(signatures.map((one) => chain.rpc("getTransaction", one, options)));
      const { accountKeys, instructions } = used.transaction.message;
      return {
        made: made.transaction.message.instructions.filter(({ parsed }) =>
          /^(createAccount|initializeMint2)$/.test(parsed?.type),
        ),
        accountKeys,
        instructions,
        // The nodes differ in their rent and their epoch.
        inner: JSON.stringify(used.meta.innerInstructions, (key, value) =>
          key === "lamports" ? 0 : typeof value === "bigint" ? Number(value) : value,
        ),
        accounts: (await chain.rpc("getMultipleAccounts", [mint, mine, theirs, other].map(String), options)).value.map(
          ({ data }) => data,
        ),
      };
    };
    const [ours, real] = [await read(node), await read(surfpool)];
    for (const seen of [ours, real]) {
      seen.inner = JSON.parse(seen.inner);
      const fees = seen.accounts[0].parsed.info.extensions?.[0].state;
      if (fees) fees.olderTransferFee.epoch = fees.newerTransferFee.epoch = 0;
    }
    expect(ours).toEqual(real);
    expect(ours.instructions.every(({ parsed }) => parsed)).toBe(true);

    const recentSlot = (await node.rpc("getSlot")) - 1n;
    const [create, lookupTable] = AddressLookupTableProgram.createLookupTable({ authority: me, payer: me, recentSlot });
    const extend = AddressLookupTableProgram.extendLookupTable({
      lookupTable,
      authority: me,
      payer: me,
      addresses: [mint],
    });
    await node.send([create, extend], [payer]);
    surfpool.setAccount(lookupTable, await node.account(lookupTable));
    const table = async (chain) => (await chain.rpc("getAccountInfo", `${lookupTable}`, options)).value.data;
    expect(await table(node)).toEqual(await table(surfpool));
  },
);

test("sandbox load places a program, which another process then runs", async () => {
  const [programId, file] = [newAddress(), join(node.home, "program.so")];
  writeFileSync(file, (await node.account(MEMO)).data);
  expect(await runCommand(["sandbox", "load", `${programId}`, file], env)).toMatchObject({ code: 0 });
  const signature = await node.send([{ programId, keys: [], data: Buffer.from("hi") }], [node.newWallet()]);
  expect((await node.rpc("getTransaction", signature)).meta.logMessages).toContain(`Program ${programId} success`);
  expect((await runCommand(["sandbox", "load", `${programId}`, `${file}x`], env)).stderr).toMatch(/cannot be read/);
});

test("malformed code, or an address that is taken, is refused and changes nothing", () => {
  const chain = openSandbox();
  const [code, programId] = [chain.data(MEMO), newAddress()];
  const load = (bytes, at = programId) => chain.sandbox.loadProgram(`${at}`, bytes);
  load(code);
  for (const bytes of [Buffer.alloc(0), Buffer.from("no code"), code.subarray(0, 64), code.subarray(0, -100)])
    expect(() => load(bytes)).toThrow(/not a Solana program/);
  for (const taken of [MEMO, chain.wallet.publicKey, "SysvarS1otHashes111111111111111111111111111"])
    expect(() => load(code, taken)).toThrow(/is taken/);
  expect(chain.data(programId).equals(code)).toBe(true);

  // The file's header, and the table of sections at its end.
  const offsets = fc.oneof(fc.nat(250), fc.integer({ min: code.length - 600, max: code.length - 1 }));
  const damage = fc.property(offsets, fc.nat(255), (offset, byte) => {
    try {
      load(Buffer.from(code).fill(byte, offset, offset + 1), newAddress());
    } catch (error) {
      expect(error.code).toBe("INVALID_INPUT");
    }
  });
  fc.assert(damage, { seed: 1, numRuns: 25 });
  expect(chain.simulate(chain.build([{ programId, keys: [], data: Buffer.from("hi") }])).err).toBeNull();
});
