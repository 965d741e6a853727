import * as spl from "@solana/spl-token";
import { NONCE_ACCOUNT_LENGTH, NonceAccount, PublicKey } from "@solana/web3.js";
import { id, mintAt, nameOf, STAKE, SYSTEM, TOKEN, TOKEN_2022 } from "./cast.ts";

// Views only suggest which instructions to try. What anyone can take is settled by running them.

function tokenView(key, account) {
  const { data, owner: program } = account;
  if (!data.some(Boolean)) return { kind: "blank" };
  if (data.length === spl.MULTISIG_SIZE) return { kind: "multisig" };
  if (data.length === spl.MINT_SIZE || data[spl.ACCOUNT_SIZE] === spl.AccountType.Mint) {
    const mint = spl.unpackMint(key, account, program);
    const [permanentDelegate, closeAuthority] = [
      spl.getPermanentDelegate(mint)?.delegate,
      spl.getMintCloseAuthority(mint)?.closeAuthority,
    ];
    return {
      ...mint,
      kind: "mint",
      program,
      permanentDelegate,
      closeAuthority,
      hasFee: !!spl.getTransferFeeConfig(mint),
    };
  }
  const held = spl.unpackAccount(key, account, program);
  if (!held.isInitialized) return { kind: "blank" };
  return { ...held, kind: "token", program, mint: mintAt(held.mint) ?? { key: held.mint, program, decimals: 9 } };
}

/** web3.js has no decoder for these. */
function stakeView({ data }) {
  if (!data[0]) return { kind: "blank" };
  const [staker, withdrawer, custodian] = [12, 44, 92].map((at) => new PublicKey(data.subarray(at, at + 32)));
  const [unixTimestamp, epoch] = [76, 84].map((at) => Number(data.readBigInt64LE(at)));
  return { kind: "stake", staker, withdrawer, custodian, unixTimestamp, epoch, isDelegated: data[0] === 2 };
}

function decode(key, account) {
  const { owner, data } = account;
  if (owner.equals(TOKEN) || owner.equals(TOKEN_2022)) return tokenView(key, account);
  if (owner.equals(STAKE)) return stakeView(account);
  if (!owner.equals(SYSTEM)) return { kind: "other" };
  if (data.length !== NONCE_ACCOUNT_LENGTH || !data[4]) return { kind: data.length ? "blank" : "plain" };
  return { kind: "nonce", authority: NonceAccount.fromAccountData(data).authorizedPubkey };
}

export function view(state, key) {
  const account = state.get(id(key));
  if (!account) return { kind: "missing", key, lamports: 0n };
  account.view ??= { key, lamports: account.lamports, program: account.owner, ...decode(key, account) };
  return account.view;
}

const SHOWN =
  `lamports amount supply owner delegate delegatedAmount closeAuthority isFrozen mintAuthority freezeAuthority
  permanentDelegate hasFee staker withdrawer custodian unixTimestamp epoch isDelegated authority`.split(/\s+/);

export function describe(state, key) {
  const seen = view(state, key);
  const shown = SHOWN.filter((field) => seen[field] && !seen[field].equals?.(SYSTEM));
  const facts = shown.map(
    (field) => `${field} ${seen[field] instanceof PublicKey ? nameOf(seen[field]) : seen[field]}`,
  );
  return `${nameOf(key)}: ${[seen.mint ? nameOf(seen.mint.key) : seen.kind, ...facts].join(", ")}`;
}
