import { writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { replayWallet } from "../multisig/replay.ts";
import { metaplexCalls, REPLAYS } from "../nfts/replay.ts";
import { newAddress } from "../support/nodes.ts";
import { newHome } from "../support/purser.ts";
import { startRelay } from "../support/relay.ts";
import { findProgram } from "./binary.ts";
import { makers, openMetaplexNode, readAsset } from "./metaplex-setup.ts";

const programs = ["Token Metadata", "Core"].map(findProgram);

test.runIf(programs.every(Boolean))(
  "each kind is sent and burnt; RECORD_REPLAYS=true keeps what the programs did",
  async () => {
    const node = await openMetaplexNode("sandbox", programs);
    const [wallet, relay, to] = [replayWallet(), await startRelay(node), newAddress()];
    node.fund(`${wallet.publicKey}`);
    const [maker, issuer] = [makers(node, wallet), makers(node, node.newWallet())];
    const purser = await node.start({ PURSER_HOME: newHome(), RPC_URL: relay.url }, { wallet });
    const member = async (plugins) =>
      issuer.asset({
        owner: maker.address,
        collection: await issuer.collection({ plugins }),
        plugins: [{ type: "Attributes", attributeList: [{ key: "Height", value: "31" }] }],
      });
    async function snapshot(addresses) {
      const kept = {};
      for (const address of addresses.filter((one) => !one.startsWith("Sysvar"))) {
        const account = await node.account(address);
        if (account) kept[address] = `${account.lamports} ${account.owner} ${account.data.toString("base64")}`;
      }
      return kept;
    }

    const steps = [];
    for (const [what, tool, token, alsoPays] of [
      ["a Core NFT", "transfer", await member([])],
      [
        "a Core NFT that its collection can take",
        "transfer",
        await member([{ type: "PermanentBurnDelegate" }]),
        issuer.address,
      ],
      ["a Core NFT", "burn_tokens", await maker.asset()],
      ["a programmable NFT", "transfer", await maker.programmable()],
      ["a programmable NFT", "burn_tokens", await maker.programmable()],
    ]) {
      const [input, first] = [{ token, amount: "1", ...(tool === "transfer" && { to }) }, relay.requests.length];
      await purser.call(tool, { ...input, dryRun: true });
      const asked = (name) =>
        relay.requests
          .slice(first)
          .filter(({ method }) => method === name)
          .map(({ params }) => params[0]);
      const addresses = [...new Set(asked("getMultipleAccounts").flat())];
      const [calls, before] = [metaplexCalls(asked("simulateTransaction")[0]), await snapshot(addresses)];
      expect(await purser.call(tool, input)).toMatchObject({ status: "confirmed" });
      steps.push({ what, tool, input, alsoPays, calls, before, after: await snapshot(addresses) });
    }
    expect([(await readAsset(node, steps[0].input.token)).owner, await node.tokens(to, steps[3].input.token)]).toEqual([
      to,
      1n,
    ]);
    const programSha256 = { "Token Metadata": programs[0].sha256, Core: programs[1].sha256 };
    if (process.env.RECORD_REPLAYS === "true")
      writeFileSync(REPLAYS, `${JSON.stringify({ programSha256, steps }, null, 2)}\n`);
  },
);
