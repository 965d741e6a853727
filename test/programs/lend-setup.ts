import { createHash } from "node:crypto";
import { lendingPda, lendingRewardRateModelPda, liquidityPda } from "@jup-ag/lend";
import { getLendingProgram } from "@jup-ag/lend/earn";
import { getU32Encoder, getU64Encoder, getU128Encoder } from "@solana/kit";
import * as spl from "@solana/spl-token";
import {
  Connection,
  PublicKey,
  SYSVAR_INSTRUCTIONS_PUBKEY,
  SYSVAR_RENT_PUBKEY,
  SystemProgram,
  TransactionInstruction,
} from "@solana/web3.js";
import BN from "bn.js";
import { createMint } from "../support/mints.ts";
import { openNode, SOL } from "../support/nodes.ts";
import { findProgram } from "./binary.ts";
import { PROGRAMS } from "./programs.js";

const [LEND, LIQUIDITY, METADATA] = ["Lend", "Lend Liquidity", "Token Metadata"].map(
  (name) => new PublicKey(PROGRAMS[name]),
);
const REWARDS = new PublicKey("jup7TthsMgcR9Y3L277b8Eo9uboVSmu1utkuXHNUKar");
const [u32, u64, u128] = [getU32Encoder().encode, getU64Encoder().encode, getU128Encoder().encode];
const tagOf = (name) => createHash("sha256").update(name).digest().subarray(0, 8);
const join = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part.toBuffer?.() ?? part)));
const derive = (program, ...seeds) =>
  PublicKey.findProgramAddressSync(
    seeds.map((seed) => join(seed)),
    program,
  );
export const YEAR = 31_536_000;

/** Opening a market also names its receipt token, so it needs Token Metadata. Undefined if any is missing. */
export function findLendPrograms() {
  const programs = ["Lend", "Lend Liquidity", "Token Metadata"].map(findProgram);
  return programs.every(Boolean) ? programs : undefined;
}

/**
 * A node with the real programs. Only their makers' key can create the settings accounts, so those are written here,
 * naming a key of the test's as the admin. Markets are then opened by the programs' own instructions.
 */
export async function openLendNode(name, programs) {
  const node = await openNode(name);
  for (const program of programs) program.deploy(node);
  const admin = node.newWallet();
  const me = admin.publicKey;
  const connection = new Connection(node.url, "confirmed");
  const client = getLendingProgram({ connection, signer: me });
  const place = (address, owner, ...parts) => node.setAccount(address, { lamports: SOL, owner, data: join(...parts) });
  const [[liquidity, bump], [authList], [lendingAdmin, adminBump]] = [
    derive(LIQUIDITY, "liquidity"),
    derive(LIQUIDITY, "auth_list"),
    derive(LEND, "lending_admin"),
  ];
  place(liquidity, LIQUIDITY, tagOf("account:Liquidity"), me, me, [0, bump]);
  place(authList, LIQUIDITY, tagOf("account:AuthorizationList"), u32(1), me, u32(1), me, u32(0), Buffer.alloc(1000));
  place(lendingAdmin, LEND, tagOf("account:LendingAdmin"), me, LIQUIDITY, me, [1, 0], u32(1), me, [adminBump]);

  /** Jupiter's client has no admin instructions of the liquidity program. An account in brackets is written to. */
  function adminCall(instruction, accounts, ...parts) {
    const keys = [[me], ...accounts].map((key) => ({
      pubkey: key[0] ?? key,
      isWritable: Array.isArray(key),
      isSigner: key[0] === me,
    }));
    return new TransactionInstruction({
      programId: LIQUIDITY,
      keys,
      data: join(tagOf(`global:${instruction}`), ...parts),
    });
  }

  /** Changes some fields of an account, with the client's layout. */
  async function patch(type, address, fields) {
    const account = await node.account(address);
    const changes = Object.entries(fields).map(([key, value]) => [
      key,
      typeof value === "bigint" ? new BN(`${value}`) : value,
    ]);
    const state = { ...client.coder.accounts.decode(type, account.data), ...Object.fromEntries(changes) };
    node.setAccount(address, { ...account, data: await client.coder.accounts.encode(type, state) });
  }
  const now = async () => (await node.account("SysvarC1ock11111111111111111111111111111111")).data.readBigInt64LE(32);

  /** For a new token, or for `mint`. */
  async function openMarket(mint) {
    const token = mint ?? (await createMint(node, admin));
    const { key, program: tokenProgram } = token;
    const [lending, fTokenMint] = [lendingPda.getLending(key), lendingPda.getLendingToken(key)];
    const [reserve, rateModel] = [liquidityPda.getReserve(key), liquidityPda.getRateModel(key)];
    const [supply, borrow] = [
      liquidityPda.getUserSupplyPosition(key, lending),
      liquidityPda.getUserBorrowPosition(key, lending),
    ];
    const vault = spl.getAssociatedTokenAddressSync(key, liquidity, true, tokenProgram);
    const rewards = lendingRewardRateModelPda.getLendingRewardsRateModel(key);
    place(rewards, REWARDS, tagOf("account:LendingRewardsRateModel"), key, ...Array(6).fill(u64(0)), [255]);
    const system = SystemProgram.programId;
    const settings = [authList, [rateModel], key, [reserve]];
    const opened = [[vault], [rateModel], [reserve], tokenProgram, spl.ASSOCIATED_TOKEN_PROGRAM_ID, system];
    await node.send(
      [
        adminCall("init_token_reserve", [liquidity, authList, key, ...opened]),
        adminCall("update_rate_data_v1", settings, ...[8000, 400, 1000, 15_000].map((bps) => u128(bps))),
        adminCall("update_token_config", settings, key, u128(1000), u128(10_000)),
        adminCall("init_new_protocol", [authList, [supply], [borrow], system], key, key, lending),
      ],
      [admin],
    );
    const accounts = { signer: me, lendingAdmin, mint: key, fTokenMint, lending, tokenProgram };
    const opening = client.methods.initLending("TEST", LIQUIDITY).accountsPartial({
      ...accounts,
      metadataAccount: derive(METADATA, "metadata", METADATA, fTokenMint)[0],
      tokenReservesLiquidity: reserve,
      sysvarInstruction: SYSVAR_INSTRUCTIONS_PUBKEY,
      metadataProgram: METADATA,
      rent: SYSVAR_RENT_PUBKEY,
    });
    const rewarding = client.methods
      .setRewardsRateModel(key)
      .accountsPartial({ ...accounts, newRewardsRateModel: rewards, supplyTokenReservesLiquidity: reserve });
    const limits = [[1], u128(2000), u128(86_400), u128(10n ** 15n)];
    const allowing = adminCall(
      "update_user_supply_config",
      [lending, authList, rateModel, key, [reserve], [supply]],
      ...limits,
    );
    await node.send([await opening.instruction(), await rewarding.instruction(), allowing], [admin]);

    const read = async (type, address) => client.coder.accounts.decode(type, (await node.account(address)).data);
    return {
      token,
      mint: key.toBase58(),
      market: lending.toBase58(),
      receipt: fTokenMint.toBase58(),
      vault,
      inVault: () => node.tokens(liquidity, key),
      /** As if interest had raised the market's deposit by `bps`, and no transaction had used the market since. */
      async earn(bps) {
        const price = BigInt(`${(await read("tokenReserve", reserve)).supplyExchangePrice}`);
        await patch("tokenReserve", reserve, { supplyExchangePrice: (price * BigInt(10_000 + bps)) / 10_000n });
      },
      /** As if half of the funds were with borrowers at 10% a year. */
      async borrowHalf() {
        const totalBorrowWithInterest = (await read("tokenReserve", reserve)).totalSupplyWithInterest.divn(2);
        const terms = { borrowRate: 1000, lastUtilization: 5000, lastUpdateTimestamp: await now() };
        await patch("tokenReserve", reserve, { totalBorrowWithInterest, ...terms });
        const account = await node.account(vault);
        account.data.writeBigUInt64LE(account.data.readBigUInt64LE(64) / 2n, 64);
        node.setAccount(vault, account);
      },
      reward: async (yearlyReward) =>
        patch("lendingRewardsRateModel", rewards, {
          yearlyReward,
          startTime: (await now()) - 60n,
          duration: BigInt(YEAR),
        }),
    };
  }
  return {
    node,
    admin,
    connection,
    openMarket,
    pauseAll: (isPaused) => place(liquidity, LIQUIDITY, tagOf("account:Liquidity"), me, me, [Number(isPaused), bump]),
  };
}
