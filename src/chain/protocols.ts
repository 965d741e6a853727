import { SOL } from "../core/known-tokens.ts";
import type { Account } from "./accounts.ts";
import type { Asset, Authorities, DecodedAccount } from "./decoded-account.ts";
import type { DecodedInstruction, Scene } from "./decoded-instruction.ts";
import type { Instruction } from "./history/decode-transaction.ts";
import { BASE_UNIT_WORDS, type TokenWords } from "./history/token-words.ts";
import type { PositionEvent, ProgramError, Protocol } from "./protocol.ts";
import type { Chain } from "./rpc/connection.ts";

export type ProgramLabel = Pick<Protocol, "name" | "isExchange">;

/** What history needs to know of tokens, which every protocol's transactions move. */
export interface TokenReader {
  words(chain: Chain, mints: readonly string[], decimals?: ReadonlyMap<string, number>): Promise<TokenWords>;
  accountsOf(chain: Chain, owner: string): Promise<{ address: string; mint: string; amount: bigint }[]>;
}

/** The list of protocols, asked by program. */
export class Protocols {
  readonly all: readonly Protocol[];
  readonly tokens: TokenReader;
  private readonly byProgram: Map<string, Protocol>;
  private readonly labels: Record<string, ProgramLabel>;

  /** `labels` name programs that no protocol here can read. */
  constructor(all: readonly Protocol[], labels: Record<string, ProgramLabel>, tokens: TokenReader) {
    this.all = all;
    this.labels = labels;
    this.tokens = tokens;
    this.byProgram = new Map(all.flatMap((protocol) => protocol.programs.map((program) => [program, protocol])));
  }

  of(program: string): Protocol | undefined {
    return this.byProgram.get(program);
  }

  /** Never from the chain: a name that a program gives itself proves nothing. */
  programName(program: string): string | undefined {
    const protocol = this.of(program);
    return protocol?.programNames?.[program] ?? (protocol ?? this.labels[program])?.name;
  }

  isExchange(program: string): boolean {
    return (this.of(program) ?? this.labels[program])?.isExchange ?? false;
  }

  /** Whether what a program does, when another calls it, shows in accounts that we can decode. */
  showsInAccounts(program: string): boolean {
    const protocol = this.of(program);
    return !!protocol?.decodeInstruction && !!protocol.decodeAccount;
  }

  /** Undefined for an unknown instruction, which includes a malformed one. Leave the scene out if the words do not matter. */
  decodeInstruction(instruction: Instruction, scene: Partial<Scene> = {}): DecodedInstruction | undefined {
    const { payer = "", holdings = new Map(), words = BASE_UNIT_WORDS } = scene;
    try {
      return this.of(instruction.program)?.decodeInstruction?.(instruction, {
        payer,
        holdings,
        words,
        protocols: this,
      });
    } catch {
      return undefined;
    }
  }

  /** Undefined for a malformed instruction too. */
  positionEvent(instruction: Instruction): PositionEvent | undefined {
    try {
      return this.of(instruction.program)?.positionEvent?.(instruction);
    } catch {
      return undefined;
    }
  }

  /** For history: a call to a protocol with positions that names no signer and is no event, as a pool's update is. */
  isUpkeep(instruction: Instruction, signers: readonly string[]): boolean {
    const isUnsigned = !instruction.accounts.some((account) => signers.includes(account));
    return isUnsigned && !!this.of(instruction.program)?.positionEvent && !this.positionEvent(instruction);
  }

  /** A decoder's error is not caught: an account taken for a blank one could hide a loss. */
  decodeAccount(account: Account | null): DecodedAccount | undefined {
    return account ? this.of(account.owner)?.decodeAccount?.(account) : undefined;
  }

  authoritiesOf(account: Account | null): Authorities {
    return this.decodeAccount(account)?.authorities ?? {};
  }

  /** What an account holds, or undefined if nothing in it says who controls it. */
  assetsOf(account: Account | null): Asset[] | undefined {
    const assets = this.decodeAccount(account)?.assets;
    if (!account || !assets || assets.some(({ token, claim }) => token === SOL && !claim)) return assets;
    return [...assets, { token: SOL, units: account.lamports, owner: account.address }];
  }

  controlledBy(mint: string, mintAuthority: string | undefined): string | undefined {
    return this.all.flatMap((protocol) => protocol.controlledBy?.(mint, mintAuthority) ?? [])[0];
  }

  errorOf(program: string, code: number): ProgramError | undefined {
    return this.of(program)?.errors?.[program]?.[code];
  }
}
