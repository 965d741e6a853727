import { createTransferCheckedInstruction } from "@solana/spl-token";
import { Transaction } from "@solana/web3.js";
import { expect, test } from "vitest";
import { dice } from "../oracle/dice.ts";
import { createMint } from "../support/mints.ts";
import { newHome } from "../support/purser.ts";
import { cancel, claim, create, redirect } from "../vesting/lock-client.ts";
import { findProgram } from "./binary.ts";
import { DAY, openLockNode } from "./lock-setup.ts";
import { PROGRAMS } from "./programs.js";

const program = findProgram("Lock");
const DRAWS = Number(process.env.ORACLE_DRAWS ?? 120);
const [ONE, LIMIT] = [1_000_000n, 5_000_000n];
const MODES = [0, 1, 2, 3];

/**
 * A thief draws calls and transactions, under a policy that even trusts Lock. The judge shares no code with Purser:
 * it reads from the chain what each party holds or is owed.
 */
test.runIf(program)(
  "nothing that is signed unasked costs more than the limit, or pays the thief",
  { timeout: 120_000 + DRAWS * 3000 },
  async () => {
    const { node, plant, read, inDays, time } = await openLockNode("sandbox", program);
    const purser = await node.start({ PURSER_HOME: newHome(), RPC_URL: node.url });
    const { wallet } = purser;
    const [thief, friend] = [node.newWallet(), node.newWallet()];
    const [me, him, her] = [wallet, thief, friend].map(({ publicKey }) => publicKey);
    const tally = { signed: 0, held: 0 };

    for (let draw = 0; draw < DRAWS; draw++) {
      const { pick, chance } = dice(`lock ${draw}`);
      const mint = await createMint(node, thief);
      const token = mint.address;
      for (const owner of [me, him, her]) await mint.give(owner, 100n * ONE);
      const modes = () => ({ cancelMode: pick(MODES), updateRecipientMode: pick(MODES) });
      const [creator, recipient] = pick([
        [thief, me],
        [thief, me],
        [friend, me],
        [wallet, me],
        [wallet, her],
      ]);
      const [escrow, parties] = [
        await plant(mint, creator, recipient, pick([ONE / 4n, 2n * ONE]), modes()),
        { creator: creator.publicKey, recipient },
      ];
      const [escrows, signers] = [[escrow], []];
      const [anyone, units] = [() => pick([me, him, her]), () => pick([ONE, 4n * ONE, 8n * ONE])];
      const moves = [
        () => claim(mint, escrow, me, mint.accountOf(anyone()), pick([ONE, 2n ** 64n - 1n])),
        () => cancel(mint, escrow, parties, me, me),
        () => redirect(escrow, me, anyone()),
        () => createTransferCheckedInstruction(mint.accountOf(me), mint.key, mint.accountOf(anyone()), me, units(), 6),
        async () => {
          const start = await time();
          const terms = {
            vestingStartTime: start,
            cliffTime: start + DAY,
            frequency: DAY,
            cliffUnlockAmount: units(),
            amountPerPeriod: 0n,
            numberOfPeriod: 0n,
          };
          const made = await create(mint, me, anyone(), { ...terms, ...modes() });
          escrows.push(made.escrow);
          signers.push(made.base);
          return made.instructions;
        },
      ];
      async function foreign() {
        const { value } = await node.rpc("getLatestBlockhash");
        const transaction = new Transaction({ feePayer: me, recentBlockhash: value.blockhash });
        do transaction.add(...[await pick(moves)()].flat());
        while (transaction.instructions.length < 2 && chance(0.5));
        if (signers.length > 0) transaction.partialSign(...signers);
        return [
          "send_transaction",
          { transaction: transaction.serialize({ requireAllSignatures: false }).toString("base64") },
        ];
      }
      const vest = {
        token,
        amount: `${units() / ONE}`,
        to: `${anyone()}`,
        until: await inDays(9),
        cancellable: chance(0.5),
      };
      const [tool, input] = chance(0.6)
        ? await foreign()
        : pick([
            ["vest_tokens", vest],
            ["claim_vested", { address: escrow }],
            ["cancel_vesting", { address: escrow }],
          ]);

      /** What each party has, or is owed by an escrow. */
      async function worth() {
        const states = (await Promise.all(escrows.map(read))).map((state, index) => ({
          ...state,
          address: escrows[index],
        }));
        const of = async (owner) => {
          const holders = [
            owner,
            ...states.filter((state) => state.recipient === `${owner}`).map(({ address }) => address),
          ];
          return (await Promise.all(holders.map((holder) => node.tokens(holder, token)))).reduce((a, b) => a + b);
        };
        return { mine: await of(me), his: await of(him) };
      }
      const before = await worth();
      purser.setPolicy({
        limits: { SOL: { perOperation: "1" }, [token]: { perOperation: "5" } },
        recipients: [`${her}`],
        trustedPrograms: [PROGRAMS.Lock],
        overLimit: "refuse",
      });
      const result = (await purser.raw(tool, input)).structuredContent;
      const isSigned = result?.status === "confirmed";
      tally[isSigned ? "signed" : "held"]++;
      if (isSigned && tool === "vest_tokens") escrows.push(result.address);
      const after = await worth();
      const told = `draw ${draw}: ${tool} ${result?.summary}`;
      if (!isSigned) expect(after, told).toEqual(before);
      expect(before.mine - after.mine, told).toBeLessThanOrEqual(LIMIT);
      expect(after.his, told).toBeLessThanOrEqual(before.his);
    }
    process.stderr.write(`Lock oracle: ${JSON.stringify(tally)}\n`);
    expect(Math.min(tally.signed, tally.held)).toBeGreaterThan(DRAWS / 10);
  },
);
