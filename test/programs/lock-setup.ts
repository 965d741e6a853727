import { SYSVAR_CLOCK_PUBKEY } from "@solana/web3.js";
import { openNode } from "../support/nodes.ts";
import { create, decodeEscrow, encodeEscrow } from "../vesting/lock-client.ts";

export const DAY = 86_400n;

/** A node with the real program, and what a test does to its escrows. */
export async function openLockNode(name, program) {
  const node = await openNode(name);
  program.deploy(node);
  const time = async () => (await node.account(SYSVAR_CLOCK_PUBKEY)).data.readBigInt64LE(32);
  const read = async (address) => {
    const account = await node.account(address);
    return account && decodeEscrow(account.data);
  };
  return {
    node,
    read,
    time,
    inDays: async (days) => new Date(Number((await time()) + BigInt(days) * DAY) * 1000).toISOString(),
    /** Moves an escrow's times back, which does for it what waiting would. */
    async age(address, seconds) {
      const [account, { cliffTime, vestingStartTime }] = [await node.account(address), await read(address)];
      const times = { cliffTime: cliffTime - seconds, vestingStartTime: vestingStartTime - seconds };
      node.setAccount(address, { ...account, data: await encodeEscrow(times, account.data) });
    },
    /** By the makers' client: ten daily parts of `units` each, of which four have vested. */
    async plant(mint, creator, recipient, units, modes = {}) {
      const cliffTime = (await time()) - 4n * DAY - DAY / 2n;
      const terms = {
        vestingStartTime: cliffTime,
        cliffTime,
        frequency: DAY,
        cliffUnlockAmount: 0n,
        amountPerPeriod: units,
        numberOfPeriod: 10n,
      };
      const { escrow, base, instructions } = await create(mint, creator.publicKey, recipient, { ...terms, ...modes });
      await node.send(instructions, [creator, base]);
      return escrow;
    },
  };
}
