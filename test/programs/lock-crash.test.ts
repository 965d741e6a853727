import { expect, test } from "vitest";
import { createMint } from "../support/mints.ts";
import { newHome } from "../support/purser.ts";
import { startRelay } from "../support/relay.ts";
import { findProgram } from "./binary.ts";
import { DAY, openLockNode } from "./lock-setup.ts";
import { PROGRAMS } from "./programs.js";

const program = findProgram("Lock");
const FAULTS = ["killed before the send", "killed after the send", "the send's reply is lost"];

test.each(program ? FAULTS : [])("%s: repeats make one escrow, one claim and one cancellation", async (fault) => {
  const { node, age, inDays } = await openLockNode("sandbox", program);
  const [wallet, relay] = [node.newWallet(), await startRelay(node)];
  const [mint, to] = [await createMint(node, wallet), `${wallet.publicKey}`];
  await mint.give(to, 100_000_000n);
  const settings = { PURSER_HOME: newHome(), RPC_URL: relay.url };
  const start = () => node.start(settings, { wallet, spawn: true });
  let purser = await start();
  purser.setPolicy({ limits: { SOL: { perDay: "1" }, [mint.address]: { perDay: "15" } } });
  async function twice(tool, input) {
    relay.fault = async ({ method, forward }) => {
      if (method !== "sendTransaction") return undefined;
      relay.fault = undefined;
      if (!fault.includes("before")) await forward();
      if (fault.includes("killed")) process.kill(purser.pid, "SIGKILL");
      return "reset";
    };
    if (fault.includes("killed")) {
      await expect(purser.call(tool, input)).rejects.toThrow(/closed/i);
      purser = await start();
    } else await purser.call(tool, input);
    const result = await purser.call(tool, input);
    expect(result.status).toBe("confirmed");
    return result;
  }
  const escrows = async () =>
    (await node.rpc("getProgramAccounts", PROGRAMS.Lock, { encoding: "base64" })).map(({ pubkey }) => pubkey);

  const { address } = await twice("vest_tokens", {
    token: mint.address,
    amount: "10",
    to,
    until: await inDays(10),
    cancellable: true,
  });
  expect([await escrows(), await node.tokens(to, mint.address)]).toEqual([[address], 90_000_000n]);
  await age(address, 3n * DAY + 600n);
  expect((await twice("claim_vested", { address })).amount).toBe("3");
  expect(await node.tokens(to, mint.address)).toBe(93_000_000n);
  await twice("cancel_vesting", { address });
  expect([await escrows(), await node.tokens(to, mint.address)]).toEqual([[], 100_000_000n]);
});
