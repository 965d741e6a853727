import { readdirSync, readFileSync } from "node:fs";
import { TOKEN_2022_PROGRAM_ID as programId } from "@solana/spl-token";
import { createInitializeGroupInstruction, createUpdateGroupAuthorityInstruction } from "@solana/spl-token-group";
import { createInitializeInstruction, createUpdateFieldInstruction } from "@solana/spl-token-metadata";
import { Keypair, StakeAuthorizationLayout, StakeProgram } from "@solana/web3.js";
import { expect, test } from "vitest";
import { Protocols } from "../../src/chain/protocols.ts";
import { listProtocols } from "../../src/tools/protocols.ts";

const protocols = listProtocols();
const [account, wallet, other] = Array.from({ length: 3 }, () => Keypair.generate().publicKey);

const plain = ({ programId, keys, data }) => ({
  program: String(programId),
  accounts: keys.map(({ pubkey }) => String(pubkey)),
  data,
});

const handOverStake = plain(
  StakeProgram.authorize({
    stakePubkey: account,
    authorizedPubkey: wallet,
    newAuthorizedPubkey: other,
    stakeAuthorizationType: StakeAuthorizationLayout.Withdrawer,
  }).instructions[0],
);

test("only the staking actions and the list import the stake folder", () => {
  const files = readdirSync("src", { recursive: true }).filter((file) => file.endsWith(".ts"));
  const importers = files.filter((file) => /from "\.[^"]*\/stake\//.test(readFileSync(`src/${file}`, "utf8")));
  const outside = importers
    .map((file) => file.replaceAll("\\", "/"))
    .filter((file) => !file.startsWith("actions/staking/"));
  expect(outside).toEqual(["tools/protocols.ts"]);
});

test("without its line in the list, Stake is unknown", () => {
  const others = protocols.all.filter(({ name }) => name !== "Stake");
  const without = new Protocols(others, {}, protocols.tokens);
  expect([protocols, without].map((list) => list.decodeInstruction(handOverStake)?.kind)).toEqual([
    "handover",
    undefined,
  ]);
  expect([protocols, without].map((list) => list.showsInAccounts(handOverStake.program))).toEqual([true, false]);
});

test("no two protocols claim one program", () => {
  const programs = protocols.all.flatMap((protocol) => protocol.programs);
  expect([...new Set(programs)]).toEqual(programs);
});

test("a Stake instruction names its signer with or without the sysvars", () => {
  const short = { ...handOverStake, accounts: [String(account), String(wallet)] };
  for (const instruction of [handOverStake, short])
    expect(protocols.decodeInstruction(instruction)).toMatchObject({ kind: "handover", actor: String(wallet) });
});

const parties = {
  programId,
  mint: account,
  metadata: account,
  group: account,
  mintAuthority: wallet,
  updateAuthority: wallet,
};

test.each([
  ["setup", createInitializeInstruction({ ...parties, name: "Gold", symbol: "AU", uri: "" })],
  ["setup", createInitializeGroupInstruction({ ...parties, maxSize: 1n })],
  ["governance", createUpdateFieldInstruction({ ...parties, field: "colour", value: "gold" })],
  ["handover", createUpdateGroupAuthorityInstruction({ ...parties, currentAuthority: wallet, newAuthority: other })],
])("an interface's tag is matched whole (%#)", (kind, instruction) => {
  expect(protocols.decodeInstruction(plain(instruction))?.kind).toBe(kind);
  const data = Buffer.from(instruction.data);
  data[7] ^= 1;
  expect(protocols.decodeInstruction({ ...plain(instruction), data })).toBeUndefined();
});
