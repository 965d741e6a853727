import {
  createAssociatedTokenAccountIdempotentInstruction,
  createInitializeMint2Instruction,
  createMintToInstruction,
  getAssociatedTokenAddressSync,
  getMintLen,
  TOKEN_2022_PROGRAM_ID,
  TOKEN_PROGRAM_ID,
} from "@solana/spl-token";
import { Keypair, PublicKey, SystemProgram } from "@solana/web3.js";

/**
 * Makes a mint whose authorities are `authority`'s. `extensions` lists Token-2022 extension types, and
 * `initialize(mintKey)` gives their instructions.
 */
export async function createMint(node, authority, options = {}) {
  const { decimals = 6, extensions = [], initialize = () => [], keypair = Keypair.generate() } = options;
  const program = options.program ?? (extensions.length > 0 ? TOKEN_2022_PROGRAM_ID : TOKEN_PROGRAM_ID);
  const [key, payer, space] = [keypair.publicKey, authority.publicKey, getMintLen(extensions)];
  const lamports = Number(await node.rent(space));
  const instructions = [
    SystemProgram.createAccount({ fromPubkey: payer, newAccountPubkey: key, lamports, space, programId: program }),
    ...initialize(key),
    createInitializeMint2Instruction(key, decimals, payer, payer, program),
  ];
  await node.send(instructions, [authority, keypair]);

  const accountOf = (owner) => getAssociatedTokenAddressSync(key, new PublicKey(owner), true, program);
  return {
    key,
    address: key.toBase58(),
    program,
    accountOf,
    /** Opens the owner's associated account if need be, mints to it and returns it. */
    async give(owner, units) {
      const account = accountOf(owner);
      const open = createAssociatedTokenAccountIdempotentInstruction(
        payer,
        account,
        new PublicKey(owner),
        key,
        program,
      );
      await node.send([open, createMintToInstruction(key, account, payer, units, [], program)], [authority]);
      return account;
    },
  };
}
