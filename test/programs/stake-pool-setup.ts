import * as client from "@solana/spl-stake-pool";
import * as spl from "@solana/spl-token";
import { Authorized, Keypair, PublicKey, StakeProgram, SystemProgram, TransactionInstruction } from "@solana/web3.js";
import { genesisAccounts, VALIDATOR } from "../../src/sandbox/genesis.ts";
import { SOL } from "../support/nodes.ts";

const SIZES = { pool: 611, validator: 73, listHeader: 9, stake: 200 };
const SOL_DEPOSIT_FEE = 4;
const meta = (pubkey, isWritable = false, isSigner = false) => ({ pubkey, isWritable, isSigner });

/** A fee in basis points, as the program stores it: the denominator, then the numerator. */
function feeOf(bps) {
  const bytes = Buffer.alloc(16);
  bytes.writeBigUInt64LE(10_000n);
  bytes.writeBigUInt64LE(BigInt(bps), 8);
  return bytes;
}

/**
 * A new pool on a node that has the real program, with 1 SOL of its manager's in it. The makers' client has no
 * instruction that opens a pool or sets a fee, so those are written out here.
 */
export async function makePool(node, options = {}) {
  const { depositBps = 0, withdrawalBps = 0, referralPercent = 0, capacity = 8 } = options;
  const programId = new PublicKey(options.program ?? client.STAKE_POOL_PROGRAM_ID);
  const tokenProgram = options.tokenProgram ?? spl.TOKEN_PROGRAM_ID;
  const manager = node.newWallet();
  const keypairs = Array.from({ length: 4 }, () => Keypair.generate());
  const [stakePool, validatorList, reserveStake, poolMint] = keypairs.map(({ publicKey }) => publicKey);
  const derive = (...seeds) => PublicKey.findProgramAddressSync(seeds, programId)[0];
  const withdrawAuthority = derive(stakePool.toBuffer(), Buffer.from("withdraw"));
  const accountOf = (owner) => spl.getAssociatedTokenAddressSync(poolMint, new PublicKey(owner), true, tokenProgram);
  const me = manager.publicKey;
  const managerFeeAccount = accountOf(me);
  const open = (payer, owner) =>
    spl.createAssociatedTokenAccountIdempotentInstruction(payer, accountOf(owner), owner, poolMint, tokenProgram);
  const call = (keys, ...parts) =>
    new TransactionInstruction({ programId, keys, data: Buffer.concat(parts.map((part) => Buffer.from(part))) });
  const create = async (newAccountPubkey, space, owner, extra = 0n) => {
    const lamports = Number((await node.rent(space)) + extra);
    return SystemProgram.createAccount({ fromPubkey: me, newAccountPubkey, space, lamports, programId: owner });
  };

  await node.send(
    [
      await create(stakePool, SIZES.pool, programId),
      await create(validatorList, SIZES.listHeader + SIZES.validator * capacity, programId),
      await create(reserveStake, SIZES.stake, StakeProgram.programId, SOL),
      await create(poolMint, spl.MINT_SIZE, tokenProgram),
      spl.createInitializeMint2Instruction(poolMint, 9, withdrawAuthority, null, tokenProgram),
      open(me, me),
    ],
    [manager, ...keypairs],
  );
  const keys = [meta(stakePool, true), meta(me, false, true), meta(me), meta(withdrawAuthority)];
  const rest = [meta(validatorList, true), meta(reserveStake), meta(poolMint, true), meta(managerFeeAccount, true)];
  const fees = [feeOf(0), feeOf(withdrawalBps), feeOf(depositBps), [referralPercent]];
  const authorized = new Authorized(withdrawAuthority, withdrawAuthority);
  await node.send(
    [
      StakeProgram.initialize({ stakePubkey: reserveStake, authorized }),
      call([...keys, ...rest, meta(tokenProgram)], [0], ...fees, [capacity, 0, 0, 0]),
    ],
    [manager],
  );

  const accounts = { stakePool, validatorList, reserveStake, poolMint, withdrawAuthority, managerFeeAccount };
  const managing = [meta(stakePool, true), meta(me, false, true)];
  return {
    pool: stakePool.toBase58(),
    mint: poolMint.toBase58(),
    reserve: reserveStake.toBase58(),
    manager,
    accounts,
    accountOf,
    state: async () => client.StakePoolLayout.decode((await node.account(stakePool)).data),
    setDepositFee: (bps) => node.send([call(managing, [12, SOL_DEPOSIT_FEE], feeOf(bps))], [manager]),
    /** From now on, the manager must also sign each SOL deposit (1) or withdrawal (2). */
    restrict: (funding) => node.send([call([...managing, meta(me)], [15, funding])], [manager]),
    /** SOL that the pool counts as rewards at its next update. */
    reward: (lamports) =>
      node.send([SystemProgram.transfer({ fromPubkey: me, toPubkey: reserveStake, lamports })], [manager]),
    update: () => client.StakePoolInstruction.updateStakePoolBalance(accounts),
    /** The makers' client's deposit, which has no minimum. */
    deposit({ publicKey }, lamports) {
      const [destinationPoolAccount, referralPoolAccount] = [accountOf(publicKey), accountOf(publicKey)];
      const terms = { fundingAccount: publicKey, destinationPoolAccount, referralPoolAccount };
      const instruction = client.StakePoolInstruction.depositSol({ ...accounts, ...terms, lamports: Number(lamports) });
      return [open(publicKey, publicKey), instruction];
    },
    /** Moves the least stake that a validator may have out of the reserve, to a new vote account. */
    async addValidator() {
      const validatorVote = Keypair.generate().publicKey;
      node.setAccount(validatorVote, new Map(genesisAccounts()).get(VALIDATOR.voteAccount));
      const validatorStake = derive(validatorVote.toBuffer(), stakePool.toBuffer());
      const terms = { ...accounts, staker: me, validatorVote, validatorStake };
      await node.send([client.StakePoolInstruction.addValidatorToPool(terms)], [manager]);
    },
  };
}
