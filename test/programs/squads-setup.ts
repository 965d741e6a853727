import { Keypair, PublicKey, Transaction, TransactionMessage } from "@solana/web3.js";
import * as squads from "@sqds/multisig";
import { openNode, SOL } from "../support/nodes.ts";

const treasury = Keypair.generate().publicKey;

/** A node with the real program, and the settings account that only its makers can create. */
export async function openSquadsNode(name, program) {
  const node = await openNode(name);
  program.deploy(node);
  const settings = { authority: treasury, treasury, multisigCreationFee: 0, reserved: Array(64).fill(0) };
  const [data] = squads.accounts.ProgramConfig.fromArgs(settings).serialize();
  node.setAccount(squads.getProgramConfigPda({})[0], { lamports: SOL, owner: squads.PROGRAM_ID, data });
  return node;
}

/** A multisig that the makers' client creates and drives. The first member acts, and the vault has 100 SOL. */
export async function makeMultisig(node, members, threshold) {
  const [[first], createKey] = [members, Keypair.generate()];
  const [multisigPda] = squads.getMultisigPda({ createKey: createKey.publicKey });
  const [vault] = squads.getVaultPda({ multisigPda, index: 0 });
  const creator = first.publicKey;
  const create = squads.instructions.multisigCreateV2({
    treasury,
    creator,
    multisigPda,
    createKey: createKey.publicKey,
    configAuthority: null,
    threshold,
    members: members.map(({ publicKey }) => ({ key: publicKey, permissions: squads.types.Permissions.all() })),
    timeLock: 0,
    rentCollector: null,
  });
  await node.send([create], [first, createKey]);
  node.fund(vault.toBase58());

  const lastIndex = async () =>
    Number(squads.accounts.Multisig.fromAccountInfo(await node.account(multisigPda))[0].transactionIndex);
  async function propose(store) {
    const place = { multisigPda, creator, transactionIndex: BigInt((await lastIndex()) + 1) };
    await node.send([store(place), squads.instructions.proposalCreate(place)], [first]);
    return Number(place.transactionIndex);
  }
  const approval = (index, member) =>
    squads.instructions.proposalApprove({ multisigPda, transactionIndex: BigInt(index), member: member.publicKey });
  const proposeChanges = (actions) =>
    propose((place) => squads.instructions.configTransactionCreate({ ...place, actions }));
  return {
    multisig: multisigPda.toBase58(),
    vault: vault.toBase58(),
    lastIndex,
    approval,
    proposeChanges,
    approve: (index, member = first) => node.send([approval(index, member)], [member]),
    proposeInstructions(instructions, addressLookupTableAccounts) {
      const transactionMessage = new TransactionMessage({ payerKey: vault, recentBlockhash: `${vault}`, instructions });
      const terms = { vaultIndex: 0, ephemeralSigners: 0, transactionMessage, addressLookupTableAccounts };
      return propose((place) => squads.instructions.vaultTransactionCreate({ ...place, ...terms }));
    },
    /** Gives a daily allowance, where the first member alone can. Returns an instruction that spends SOL under it. */
    async allow(spender, amount, { mint = PublicKey.default, destinations = [] } = {}) {
      const key = Keypair.generate().publicKey;
      const [spendingLimit] = squads.getSpendingLimitPda({ multisigPda, createKey: key });
      const terms = { createKey: key, vaultIndex: 0, mint, amount, period: squads.types.Period.Day, destinations };
      const index = await proposeChanges([{ __kind: "AddSpendingLimit", ...terms, members: [spender] }]);
      const place = { multisigPda, transactionIndex: BigInt(index), member: creator, rentPayer: creator };
      const execute = squads.instructions.configTransactionExecute({ ...place, spendingLimits: [spendingLimit] });
      await node.send([approval(index, first), execute], [first]);
      const use = (to, units) => {
        const payment = { amount: Number(units), decimals: 9, destination: new PublicKey(to), vaultIndex: 0 };
        return squads.instructions.spendingLimitUse({ multisigPda, member: spender, spendingLimit, ...payment });
      };
      return Object.assign(use, { address: spendingLimit });
    },
  };
}

/** Arguments for send_transaction. */
export async function builtElsewhere(node, { publicKey }, instruction) {
  const { value } = await node.rpc("getLatestBlockhash");
  const transaction = new Transaction({ feePayer: publicKey, recentBlockhash: value.blockhash }).add(instruction);
  return { transaction: transaction.serialize({ requireAllSignatures: false }).toString("base64") };
}
