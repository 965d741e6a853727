import * as spl from "@solana/spl-token";
import {
  AddressLookupTableAccount,
  AddressLookupTableProgram,
  Authorized,
  Keypair,
  PublicKey,
  StakeProgram,
  SystemProgram,
} from "@solana/web3.js";
import { expect, test } from "vitest";
import { holdTime, newAddress, openSandbox, SOL } from "./support.ts";

function openTokenAccount(chain, owner, mint, program) {
  const address = spl.getAssociatedTokenAddressSync(mint, owner, true, program);
  const payer = chain.wallet.publicKey;
  return [address, spl.createAssociatedTokenAccountInstruction(payer, address, owner, mint, program)];
}

test.each([
  ["Token", spl.TOKEN_PROGRAM_ID],
  ["Token-2022", spl.TOKEN_2022_PROGRAM_ID],
])("%s: a mint and its holders read back", (_name, programId) => {
  const chain = openSandbox();
  const me = chain.wallet.publicKey;
  const mintKeys = Keypair.generate();
  const mint = mintKeys.publicKey;
  const friend = newAddress();
  const [mine, openMine] = openTokenAccount(chain, me, mint, programId);
  const [theirs, openTheirs] = openTokenAccount(chain, friend, mint, programId);
  const lamports = Number(chain.call("getMinimumBalanceForRentExemption", 82));
  chain.send(
    [
      SystemProgram.createAccount({ fromPubkey: me, newAccountPubkey: mint, lamports, space: 82, programId }),
      spl.createInitializeMint2Instruction(mint, 6, me, null, programId),
      openMine,
      spl.createMintToInstruction(mint, mine, me, 2n ** 64n - 1n, [], programId),
    ],
    { signers: [mintKeys] },
  );
  const transfer = chain.build([
    openTheirs,
    spl.createTransferInstruction(mine, theirs, me, 1_500_000n, [], programId),
  ]);
  const simulated = chain.simulate(transfer, { innerInstructions: true });
  const { meta } = chain.landed(chain.submit(transfer).result);

  const received = { amount: "1500000", decimals: 6n, uiAmount: 1.5, uiAmountString: "1.5" };
  expect(meta.preTokenBalances).toMatchObject([{ owner: `${me}`, uiTokenAmount: { amount: `${2n ** 64n - 1n}` } }]);
  expect(meta.postTokenBalances.find((entry) => entry.owner === `${friend}`)).toMatchObject({
    mint: `${mint}`,
    programId: `${programId}`,
    uiTokenAmount: received,
  });
  expect(simulated.postTokenBalances).toEqual(meta.postTokenBalances);
  expect(simulated.innerInstructions[0].instructions).toContainEqual(
    expect.objectContaining({ programId: `${SystemProgram.programId}`, accounts: [`${me}`, `${theirs}`] }),
  );
  expect(meta.innerInstructions[0].instructions).toHaveLength(simulated.innerInstructions[0].instructions.length);
  expect(chain.call("getTokenAccountBalance", theirs).value).toEqual(received);
  expect(chain.call("getTokenSupply", mint).value.uiAmountString).toBe("18446744073709.551615");
  expect(chain.call("getTokenLargestAccounts", mint).value).toMatchObject([
    { address: `${mine}` },
    { address: `${theirs}` },
  ]);
  for (const by of [{ mint }, { programId }]) {
    expect(chain.call("getTokenAccountsByOwner", friend, by).value).toMatchObject([{ pubkey: `${theirs}` }]);
  }
  const filters = [{ dataSize: chain.data(theirs).length }, { memcmp: { offset: 32, bytes: friend } }];
  expect(chain.call("getProgramAccounts", programId, { filters, dataSlice: { offset: 0, length: 32 } })).toMatchObject([
    { pubkey: `${theirs}`, account: { data: [mint.toBuffer().toString("base64"), "base64"] } },
  ]);
});

test("SOL wraps and unwraps, and the closed account is gone", () => {
  const chain = openSandbox();
  const me = chain.wallet.publicKey;
  const [wrapped, open] = openTokenAccount(chain, me, spl.NATIVE_MINT, spl.TOKEN_PROGRAM_ID);
  chain.send([open, chain.pay(wrapped, 2n * SOL), spl.createSyncNativeInstruction(wrapped)]);
  expect(chain.call("getTokenAccountBalance", wrapped).value.uiAmountString).toBe("2");
  chain.send([spl.createCloseAccountInstruction(wrapped, me, me)]);
  expect(chain.call("getAccountInfo", wrapped).value).toBeNull();
  expect(chain.call("getTokenAccountsByOwner", me, { mint: spl.NATIVE_MINT }).value).toEqual([]);
  expect(chain.balance(me)).toBe(100n * SOL - 10_000n);
});

test("a lookup table made on the chain serves a version 0 transaction from the next slot", () => {
  const pass = holdTime();
  const chain = openSandbox();
  const owners = { authority: chain.wallet.publicKey, payer: chain.wallet.publicKey };
  const addresses = [newAddress(), newAddress()];
  const recentSlot = chain.call("getSlot");
  pass(3);
  const [create, key] = AddressLookupTableProgram.createLookupTable({ ...owners, recentSlot });
  chain.send([create, AddressLookupTableProgram.extendLookupTable({ ...owners, lookupTable: key, addresses })]);
  const tables = [
    new AddressLookupTableAccount({ key, state: AddressLookupTableAccount.deserialize(chain.data(key)) }),
  ];
  const transaction = chain.build([chain.pay(addresses[1], SOL)], { tables });
  expect(chain.simulate(transaction).err).toBe("InvalidAddressLookupTableIndex");

  pass(1);
  const signature = chain.submit(transaction).result;
  const landed = chain.landed(signature);
  expect(landed.meta.loadedAddresses).toEqual({ writable: [`${addresses[1]}`], readonly: [] });
  expect(landed.meta.postBalances.at(-1)).toBe(SOL);
  expect(landed.transaction.message.addressTableLookups).toEqual([
    { accountKey: `${key}`, writableIndexes: [1n], readonlyIndexes: [] },
  ]);
  expect(chain.call("getSignaturesForAddress", addresses[1])).toMatchObject([{ signature }]);
  expect(openSandbox().submit(transaction).error.message).toContain("doesn't exist");
});

test("stake activates, deactivates and is withdrawn across epochs", () => {
  const chain = openSandbox();
  const me = chain.wallet.publicKey;
  const validator = () => chain.call("getVoteAccounts").current[0];
  const votePubkey = new PublicKey(validator().votePubkey);
  const stakeKeys = Keypair.generate();
  const stake = { stakePubkey: stakeKeys.publicKey, authorizedPubkey: me };
  const minimum = chain.call("getStakeMinimumDelegation").value;
  const total = minimum + chain.call("getMinimumBalanceForRentExemption", 200);
  const delegate = (lamports) =>
    chain.build(
      [
        ...StakeProgram.createAccount({ ...stake, fromPubkey: me, authorized: new Authorized(me, me), lamports })
          .instructions,
        ...StakeProgram.delegate({ ...stake, votePubkey }).instructions,
      ],
      { signers: [stakeKeys] },
    );
  const withdraw = () =>
    chain.submit(chain.build(StakeProgram.withdraw({ ...stake, toPubkey: me, lamports: Number(total) }).instructions));
  const locked = { InstructionError: [0n, "InsufficientFunds"] };

  expect(chain.simulate(delegate(Number(total) - 1)).err).toEqual({ InstructionError: [2n, { Custom: 12n }] });
  expect(chain.submit(delegate(Number(total))).error).toBeUndefined();
  expect(validator().activatedStake).toBe(0n);
  const { epoch } = chain.call("getEpochInfo");
  expect(chain.sandbox.advanceEpochs(1)).toBe(epoch + 1n);
  expect(validator().activatedStake).toBe(minimum);
  expect(withdraw().error.data.err).toEqual(locked);

  chain.send(StakeProgram.deactivate(stake).instructions);
  expect(withdraw().error.data.err).toEqual(locked);
  chain.sandbox.advanceEpochs(1);
  expect(validator().activatedStake).toBe(0n);
  expect(withdraw().error).toBeUndefined();
  expect(chain.balance(me)).toBe(100n * SOL - 20_000n);
});

test("a bundled program reads as executable, and paying it does not leak out of a simulation", () => {
  const chain = openSandbox();
  const program = spl.TOKEN_2022_PROGRAM_ID;
  const before = chain.call("getAccountInfo", program).value;
  expect(before.executable).toBe(true);
  const payment = chain.build([chain.pay(program, SOL)]);
  expect(chain.simulate(payment).postBalances[1]).toBe(before.lamports + SOL);
  expect(chain.balance(program)).toBe(before.lamports);

  chain.submit(payment);
  expect(chain.call("getAccountInfo", program).value).toEqual({ ...before, lamports: before.lamports + SOL });
  const mint = spl.NATIVE_MINT_2022;
  const [opened, open] = openTokenAccount(chain, newAddress(), mint, program);
  chain.send([open]);
  expect(chain.call("getTokenAccountBalance", opened).value.amount).toBe("0");
});

test("a program placed with setAccount runs, and one with no valid code stays a program", () => {
  const chain = openSandbox();
  const [copy, broken] = [newAddress(), newAddress()];
  const program = { lamports: SOL, owner: "BPFLoader2111111111111111111111111111111111", executable: true };
  chain.sandbox.setAccount(`${copy}`, { ...program, data: chain.data("MemoSq4gqABAXKb96qnH8TysNcWxMyWCqXgDLGmfcHr") });
  chain.sandbox.setAccount(`${broken}`, { ...program, data: Buffer.from("no code") });
  const run = (programId) => chain.simulate(chain.build([{ programId, keys: [], data: Buffer.from("hi") }]));
  expect(run(copy)).toMatchObject({ err: null, logs: expect.arrayContaining([`Program ${copy} success`]) });
  expect(run(broken).err).not.toBeNull();
  chain.send([chain.pay(broken, SOL)]);
  expect(chain.call("getAccountInfo", broken).value).toMatchObject({ executable: true, lamports: 2n * SOL });
});
