import { Keypair } from "@solana/web3.js";
import { z } from "zod";
import { getAccount } from "../../chain/accounts.ts";
import { isOnCurve } from "../../chain/derive-address.ts";
import { PurserError } from "../../core/errors.ts";
import { SOL } from "../../core/known-tokens.ts";
import { Commitment } from "../../spend/commitment.ts";
import { multisigAddress, programConfigAddress, vaultAddress } from "../../tools/squads/addresses.ts";
import { createMultisig as instruction } from "../../tools/squads/instructions.ts";
import { asProgramConfig, SQUADS_PROGRAM } from "../../tools/squads/layouts.ts";
import { defineWrite } from "../define.ts";
import { EXAMPLE } from "../examples.ts";
import * as fields from "../fields.ts";

/** As many as fit in one transaction. */
const MOST_MEMBERS = 20;

export const createMultisig = defineWrite({
  name: "create_multisig",
  title: "Create a multisig",
  description:
    "Creates a Squads multisig whose vault pays only when enough members approve. This wallet is a member only if listed.",
  toolset: "multisig",
  input: {
    members: z
      .array(fields.plainAddress("A wallet"))
      .min(1)
      .max(MOST_MEMBERS)
      .describe("Who may propose, vote and execute"),
    threshold: z.int().min(1).max(MOST_MEMBERS).describe("Approvals that a proposal needs"),
  },
  output: { multisig: z.string(), vault: z.string() },
  examples: [
    {
      request: "Make a vault that only my own wallet controls.",
      input: { members: [EXAMPLE.recipient], threshold: 1 },
    },
  ],
  identity: async ({ members, threshold }) => ({ members: [...members].sort(), threshold }),
  async plan({ members, threshold }, { chain, wallet }) {
    if (new Set(members).size < members.length)
      throw new PurserError("INVALID_INPUT", "A member is listed twice.", "List each member once.");
    if (threshold > members.length) {
      const problem = `${members.length} members cannot give ${threshold} approvals.`;
      throw new PurserError("INVALID_INPUT", problem, "Lower the threshold, or add members.");
    }
    const [creator, settings, rent] = await Promise.all([
      wallet(),
      getAccount(chain, programConfigAddress()).then(asProgramConfig),
      chain.rent(132 + 33 * members.length),
    ]);
    if (!settings) throw new PurserError("UNSUPPORTED", "Squads v4 is not on this network.", "Use devnet or mainnet.");
    const { treasury, creationFee } = settings;
    // Whoever could guess this key could make the multisig first, at the same address and with other members.
    const key = Keypair.generate();
    const createKey = key.publicKey.toBase58();
    const multisig = multisigAddress(createKey);
    const step = {
      instructions: [instruction({ creator, createKey, treasury, members, threshold })],
      signers: [key],
      intent: { spends: { [SOL]: creationFee }, othersRent: rent, recipients: creationFee > 0n ? [treasury] : [] },
      commitment: new Commitment({ program: SQUADS_PROGRAM, records: [multisig] }),
    };
    return {
      summary: `Create a multisig that needs ${threshold} of these members: ${members.join(", ")}.`,
      steps: [step],
      details: { multisig, vault: vaultAddress(multisig) },
      warnings: [
        "Send funds to the vault. What is sent to the multisig's own address is lost.",
        ...(members.includes(creator) ? [] : ["This wallet is not a member, so it cannot propose or vote."]),
        ...members
          .filter((one) => !isOnCurve(one))
          .map((one) => `Member ${one} has no key: only its program can vote.`),
      ],
    };
  },
  // Each try has a new address, and what is sent to one that never lands is lost.
  report: ({ status }) => (status === "confirmed" ? {} : { multisig: undefined, vault: undefined }),
});
