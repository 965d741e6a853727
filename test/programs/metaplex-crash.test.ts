import { expect, test } from "vitest";
import { newAddress } from "../support/nodes.ts";
import { newHome } from "../support/purser.ts";
import { startRelay } from "../support/relay.ts";
import { findProgram } from "./binary.ts";
import { makers, openMetaplexNode, readAsset, readCollection } from "./metaplex-setup.ts";

const programs = ["Token Metadata", "Core"].map(findProgram);

test.each(programs.every(Boolean) ? ["killed before", "killed after", "unanswered after"] : [])(
  "%s each transaction reaches the node, repeats make one token and one NFT, and send each NFT once",
  async (fault) => {
    const node = await openMetaplexNode("sandbox", programs);
    const [wallet, relay, to] = [node.newWallet(), await startRelay(node), newAddress()];
    const maker = makers(node, wallet);
    const [collection, programmable] = [await maker.collection(), await maker.programmable()];
    const [settings, isKilled] = [{ PURSER_HOME: newHome(), RPC_URL: relay.url }, fault.startsWith("killed")];
    const start = () => node.start(settings, { wallet, spawn: isKilled });
    let purser = await start();
    async function twice(tool, input) {
      relay.fault = async ({ method, forward }) => {
        if (method !== "sendTransaction") return undefined;
        relay.fault = undefined;
        if (fault.endsWith("after")) await forward();
        if (isKilled) process.kill(purser.pid, "SIGKILL");
        return "reset";
      };
      if (isKilled) {
        await expect(purser.call(tool, input)).rejects.toThrow(/closed/i);
        purser = await start();
      } else await purser.call(tool, input);
      const result = await purser.call(tool, input);
      expect(result).toMatchObject({ status: "confirmed" });
      return result;
    }

    const coin = await twice("create_token", { name: "Once", symbol: "ONE", initialSupply: "5", standard: "metaplex" });
    const { mint } = await twice("create_nft", { name: "Once", collection, standard: "core" });
    for (const token of [mint, programmable]) await twice("transfer", { token, amount: "1", to });
    const classic = { programId: `${(await node.account(coin.mint)).owner}` };
    const { value } = await node.rpc("getTokenAccountsByOwner", maker.address, classic, { encoding: "base64" });
    expect([value.length, await node.tokens(maker.address, coin.mint)]).toEqual([2, 5_000_000_000n]);
    expect((await readCollection(node, collection)).numMinted).toBe(1);
    expect([(await readAsset(node, mint)).owner, await node.tokens(to, programmable)]).toEqual([to, 1n]);
  },
  300_000,
);
