import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { getAssociatedTokenAddressSync, TOKEN_PROGRAM_ID } from "@solana/spl-token";
import { Keypair, SystemProgram, TransactionMessage } from "@solana/web3.js";
import * as squads from "@sqds/multisig";
import { expect, test } from "vitest";
import { spendingLimitAt } from "../../src/tools/squads/allowances.ts";
import * as ours from "../../src/tools/squads/instructions.ts";
import { asConfigTransaction, SQUADS_PROGRAM } from "../../src/tools/squads/layouts.ts";
import { serveLoopback } from "../support/loopback.ts";
import { tempFolder } from "../support/purser.ts";

const [createKey, member, to, mint] = [1, 2, 3, 4].map((seed) => Keypair.fromSeed(Buffer.alloc(32, seed)).publicKey);
const [multisigPda] = squads.getMultisigPda({ createKey });
const [vault] = squads.getVaultPda({ multisigPda, index: 0 });
const [spendingLimit] = squads.getSpendingLimitPda({ multisigPda, createKey });
const place = { multisig: `${multisigPda}`, index: 300n, member: `${member}` };
const theirPlace = { multisigPda, transactionIndex: 300n, member, creator: member, rentPayer: member };
const theirs = squads.instructions;
const terms = { createKey, vaultIndex: 0, mint, amount: 5, period: 1, members: [member], destinations: [to] };
const limit = { createKey: `${createKey}`, vaultIndex: 0, mint: `${mint}`, amount: 5n, period: 1 };
const parties = { spenders: [`${member}`], recipients: [`${to}`] };

const plain = (instructions) => JSON.parse(JSON.stringify([instructions].flat()));
const stored = (kind, fields) => ({
  address: `${spendingLimit}`,
  owner: SQUADS_PROGRAM,
  data: squads.accounts[kind].fromArgs({ multisig: multisigPda, bump: 1, ...fields }).serialize()[0],
});

test("instructions equal those of the makers' client", () => {
  const instructions = [SystemProgram.transfer({ fromPubkey: vault, toPubkey: to, lamports: 9n })];
  const transactionMessage = new TransactionMessage({ payerKey: vault, recentBlockhash: `${to}`, instructions });
  const use = {
    multisig: `${multisigPda}`,
    spender: `${member}`,
    limit: `${spendingLimit}`,
    vault: `${vault}`,
    to: `${to}`,
  };
  const theirUse = { multisigPda, member, spendingLimit, vaultIndex: 0, amount: 7, decimals: 6, destination: to };
  const [from, into] = [vault, to].map((owner) => `${getAssociatedTokenAddressSync(mint, owner, true)}`);
  const token = { mint: `${mint}`, program: `${TOKEN_PROGRAM_ID}`, from, into };
  const pairs = [
    [
      ours.createMultisig({
        creator: `${member}`,
        createKey: `${createKey}`,
        treasury: `${to}`,
        members: [`${mint}`],
        threshold: 1,
      }),
      theirs.multisigCreateV2({
        ...theirPlace,
        createKey,
        treasury: to,
        members: [{ key: mint, permissions: squads.types.Permissions.all() }],
        threshold: 1,
        timeLock: 0,
        configAuthority: null,
        rentCollector: null,
      }),
    ],
    [
      ours.proposeInstructions(place, `${vault}`, instructions),
      [
        theirs.vaultTransactionCreate({ ...theirPlace, vaultIndex: 0, ephemeralSigners: 0, transactionMessage }),
        theirs.proposalCreate(theirPlace),
      ],
    ],
    [
      ours.proposeLimit(place, { ...limit, ...parties })[0],
      theirs.configTransactionCreate({ ...theirPlace, actions: [{ __kind: "AddSpendingLimit", ...terms }] }),
    ],
    [ours.castVote(place, "approve"), theirs.proposalApprove(theirPlace)],
    [ours.castVote(place, "reject"), theirs.proposalReject(theirPlace)],
    [
      ours.executeChanges(place, [`${spendingLimit}`]),
      theirs.configTransactionExecute({ ...theirPlace, spendingLimits: [spendingLimit] }),
    ],
    [ours.spendUnderLimit({ ...use, units: 7n, decimals: 6 }), theirs.spendingLimitUse(theirUse)],
    [ours.spendUnderLimit({ ...use, units: 7n, decimals: 6, token }), theirs.spendingLimitUse({ ...theirUse, mint })],
  ];
  for (const [mine, makers] of pairs) expect(plain(mine)).toEqual(plain(makers));
});

test("every kind of change is read as the makers' client wrote it", () => {
  const actions = [
    { __kind: "AddMember", newMember: { key: to, permissions: { mask: 2 } } },
    { __kind: "RemoveMember", oldMember: member },
    { __kind: "ChangeThreshold", newThreshold: 3 },
    { __kind: "SetTimeLock", newTimeLock: 60 },
    { __kind: "AddSpendingLimit", ...terms },
    { __kind: "RemoveSpendingLimit", spendingLimit },
    { __kind: "SetRentCollector", newRentCollector: null },
  ];
  expect(asConfigTransaction(stored("ConfigTransaction", { creator: member, index: 1, actions })).changes).toEqual([
    { __kind: "addMember", address: `${to}`, mask: 2 },
    { __kind: "removeMember", address: `${member}` },
    { __kind: "setThreshold", threshold: 3 },
    { __kind: "setTimeLock", seconds: 60 },
    { __kind: "addSpendingLimit", ...limit, ...parties },
    { __kind: "removeSpendingLimit", address: `${spendingLimit}` },
    { __kind: "setRentCollector", address: null },
  ]);
});

test("an allowance is whole again only after its period has passed", () => {
  const at = (seconds, period = 1) =>
    spendingLimitAt(stored("SpendingLimit", { ...terms, period, remainingAmount: 2, lastReset: 0 }), seconds);
  expect(at(86_400n)).toMatchObject({ left: 2n, renewsAt: "1970-01-02T00:00:01.000Z", ...parties });
  expect(at(86_401n)).toMatchObject({ left: 5n, renewsAt: "1970-01-03T00:00:01.000Z" });
  expect(at(10n ** 9n, 0)).toMatchObject({ left: 2n, renewsAt: undefined });
});

test("fetch:programs saves a program's code without the loader's header", async () => {
  const program = Buffer.concat([Buffer.from([2, 0, 0, 0]), to.toBuffer()]);
  const programData = Buffer.concat([Buffer.alloc(45, 3), Buffer.from("code")]);
  const url = await serveLoopback((_request, response, body) => {
    const { id, params } = JSON.parse(body);
    const data = [(params[0] === `${to}` ? programData : program).toString("base64"), "base64"];
    const value = { owner: "BPFLoaderUpgradeab1e11111111111111111111111", data };
    response.end(JSON.stringify({ jsonrpc: "2.0", id, result: { context: { slot: 1 }, value } }));
  });
  const folder = tempFolder();
  const env = { MAINNET_RPC_URL: url, PURSER_TEST_PROGRAMS: folder };
  await promisify(execFile)(process.execPath, ["scripts/fetch-programs.js"], { env });
  expect(readFileSync(join(folder, `${SQUADS_PROGRAM}.so`), "utf8")).toBe("code");
});
