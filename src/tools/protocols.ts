import type { Protocol } from "../chain/protocol.ts";
import { Protocols } from "../chain/protocols.ts";
import { jupiter } from "./jupiter/protocol.ts";
import { lend } from "./lend/protocol.ts";
import { lock } from "./lock/protocol.ts";
import { memo } from "./memo/protocol.ts";
import { core } from "./metaplex/core/protocol.ts";
import { metaplex } from "./metaplex/protocol.ts";
import { meteora } from "./meteora/protocol.ts";
import { names } from "./names/protocol.ts";
import { native } from "./native/protocol.ts";
import { PROGRAM_LABELS } from "./program-labels.ts";
import { squads } from "./squads/protocol.ts";
import { stake } from "./stake/protocol.ts";
import { stakePool } from "./stake-pool/protocol.ts";
import { system } from "./system/protocol.ts";
import { token } from "./token/protocol.ts";
import { getAllTokenAccounts } from "./token/token-accounts.ts";
import { getTokenWords } from "./token/token-words.ts";

export const BUILT_IN_PROTOCOLS: readonly Protocol[] = [
  system,
  native,
  memo,
  token,
  stake,
  names,
  metaplex,
  core,
  jupiter,
  squads,
  meteora,
  stakePool,
  lend,
  lock,
];

/** The built-in protocols, and any that plugins add. */
export function listProtocols(added: readonly Protocol[] = []): Protocols {
  const tokens = { words: getTokenWords, accountsOf: getAllTokenAccounts };
  return new Protocols([...BUILT_IN_PROTOCOLS, ...added], PROGRAM_LABELS, tokens);
}
