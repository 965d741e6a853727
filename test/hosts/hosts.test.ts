import "./loopback-only.ts";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { runCommand } from "../support/clients.ts";
import { newAddress, openNode, SOL } from "../support/nodes.ts";
import { decideAsOwner } from "../support/owner.ts";
import { startPrices } from "../support/prices.ts";
import { startRelay } from "../support/relay.ts";
import { userWithHome, writeDeep } from "../support/user.ts";
import { HOSTS } from "./hosts.ts";
import { startModel } from "./scripted-model.ts";

const call = (tool, input = {}) => ({ tool, input });

/** Each test goes on from the one before, as a new user would. */
describe.each(HOSTS)("$name", { timeout: 300_000 }, async (host) => {
  const prices = await startPrices();
  const { home, shell } = userWithHome(prices.settings);
  host.prepare(shell.HOME);

  async function purser(...args) {
    const { code, stdout, stderr } = await runCommand(args, shell);
    expect(code, stdout + stderr).toBe(0);
    return stdout;
  }
  async function chat(calls) {
    const model = await startModel(calls);
    await host.chat(shell.HOME, model);
    expect(model.results).toHaveLength(calls.length);
    return model;
  }

  test("after purser setup, it reads a balance, pays and loads a toolset", async () => {
    expect(await purser("setup", "--yes")).toMatch(new RegExp(`Added Purser to .*${host.name}`));
    const to = newAddress();
    const { results, offered } = await chat([
      call("get_balance"),
      call("transfer", { to, amount: "1.5" }),
      call("enable_toolset", { toolset: "solana-pay" }),
    ]);
    expect(results[0]).toMatch(/network: ?sandbox.*: ?100\b/);
    expect(results[1]).toMatch(/status: ?confirmed/);
    expect(results[2]).toContain("check_payment");
    expect(offered[0]).toEqual(expect.arrayContaining(["transfer", "enable_toolset"]));
    expect(offered[0]).not.toContain("check_payment");
    expect(await purser("call", "get_balance", JSON.stringify({ owner: to }))).toContain('"1.5"');
  });

  test("one more command leads to mainnet, where a payment past the dollar limit waits for the owner", async () => {
    const node = await openNode("surfpool");
    const { url } = await startRelay(node, { cluster: "mainnet" });
    const passphrase = writeDeep(join(shell.HOME, "passphrase"), "a long enough passphrase");
    await purser("setup", "--network", "mainnet", "--rpc-url", url, "--per-day", "80", "--passphrase-file", passphrase);
    node.fund(JSON.parse(readFileSync(join(home, "wallets", "main.json"), "utf8")).address);

    // SOL is at $100.
    const [within, beyond] = [newAddress(), newAddress()];
    const tooMuch = call("transfer", { to: beyond, amount: "0.4" });
    let heldMeanwhile;
    async function approve(result) {
      heldMeanwhile = await node.lamports(beyond);
      await decideAsOwner({ env: shell }, /purser approve (\w+)/.exec(result)[1], true, { carried: true });
    }
    const { results, offered } = await chat([
      call("transfer", { to: within, amount: "0.5" }),
      tooMuch,
      { ...tooMuch, before: approve },
      call("create_payment_request", { amount: "1" }),
    ]);
    expect(results[0]).toMatch(/network: ?mainnet.*status: ?confirmed/);
    expect(results[1]).toMatch(/status: ?needs_approval.*over the limit of \$80 a day/);
    expect(results[2]).toMatch(/status: ?confirmed/);
    const held = [heldMeanwhile, await node.lamports(within), await node.lamports(beyond)];
    expect(held).toEqual([0n, SOL / 2n, (SOL * 4n) / 10n]);
    expect(offered[0]).toContain("create_payment_request");
    expect(results[3]).toContain("solana:");
  });
});
