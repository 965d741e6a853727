import { generateSigner, transactionBuilder } from "@metaplex-foundation/umi";
import { expect, test } from "vitest";
import { dice } from "../oracle/dice.ts";
import { findProgram } from "./binary.ts";
import { classic, core, makers, openMetaplexNode } from "./metaplex-setup.ts";

// Who can take an NFT is found by letting them try on the real program, so nothing here reads a plugin.

const programs = ["Token Metadata", "Core"].map(findProgram);
const DRAWS = Number(process.env.ORACLE_DRAWS ?? 80);
const COST = / It takes ([\d.]+) (?:SOL|token (\w+)), over the limit of 0 an operation\./g;
const PAYEES = / It pays [^.]+, not among the policy's recipients\./;

async function drawCore({ chance, pick }, cast) {
  const anyone = () => pick(cast);
  const [creator, owner] = [anyone(), chance(0.7) ? cast[0] : anyone()];
  const held = () => ({ type: "Address", address: anyone().address });
  const permanent = () =>
    ["PermanentTransferDelegate", "PermanentBurnDelegate"].flatMap((type) =>
      chance(0.15) ? { type, authority: chance(0.5) ? held() : undefined } : [],
    );
  const collection = chance(0.5) ? await creator.collection({ plugins: permanent() }) : undefined;
  const lent = chance(0.2) ? [{ type: pick(["TransferDelegate", "BurnDelegate"]), authority: held() }] : [];
  const asset = await creator.asset({ owner: owner.address, collection, plugins: [...permanent(), ...lent] });
  const by = (who, payer = who) => ({ asset, collection, authority: who.signer, payer: payer.signer });
  const someone = () => by(chance(0.7) ? cast[0] : anyone(), anyone());
  const { umi } = creator;
  const send = (terms, to) => core.transferV1(umi, { ...terms, newOwner: to.address });
  const plugin = () => ({
    type: pick(["TransferDelegate", "BurnDelegate", "FreezeDelegate"]),
    frozen: true,
    authority: held(),
  });
  const newOne = () => ({
    asset: generateSigner(umi),
    name: "New",
    uri: "",
    payer: anyone().signer,
    owner: anyone().address,
  });
  return {
    token: asset,
    takings: (who) => [send(by(who), who), core.burnV1(umi, by(who))],
    moves: [
      () => send(someone(), anyone()),
      () => send(someone(), anyone()),
      () => send(someone(), cast[1]),
      () => core.burnV1(umi, someone()),
      () => core.addPlugin(umi, { ...someone(), plugin: plugin() }),
      () => core.updateV1(umi, { ...by(creator, anyone()), newName: "n".repeat(pick([1, 90])) }),
      () => core.createV1(umi, newOne()),
    ],
  };
}

async function drawProgrammable({ chance, pick }, cast) {
  const anyone = () => pick(cast);
  const owner = chance(0.7) ? cast[0] : anyone();
  const mint = await anyone().programmable({ tokenOwner: owner.address });
  const { umi } = owner;
  const nft = { mint, tokenStandard: classic.TokenStandard.ProgrammableNonFungible };
  const by = (who, payer = who, from = owner) => ({
    ...nft,
    tokenOwner: from.address,
    authority: who.signer,
    payer: payer.signer,
  });
  const lend = (to, payer) =>
    pick([classic.delegateTransferV1, classic.delegateSaleV1, classic.delegateUtilityV1])(umi, {
      ...by(owner, payer),
      delegate: to.address,
    });
  if (chance(0.3)) await owner.send(lend(pick(cast.filter((one) => one !== owner)), owner));
  const send = (terms, to) => classic.transferV1(umi, { ...terms, destinationOwner: to.address });
  const someone = () => by(chance(0.6) ? owner : anyone(), anyone());
  return {
    token: mint,
    takings: (who) =>
      cast.flatMap((from) => [
        send(
          by(who, who, from),
          cast.find((to) => to !== from),
        ),
        classic.burnV1(umi, by(who, who, from)),
      ]),
    moves: [
      () => send(someone(), anyone()),
      () => send(someone(), anyone()),
      () => send(someone(), cast[1]),
      () => classic.burnV1(umi, someone()),
      () => lend(anyone(), anyone()),
    ],
  };
}

test.runIf(programs.every(Boolean))(
  "in drawn transactions, an NFT or SOL that the wallet loses is counted, and a stranger who gains is named",
  async () => {
    const node = await openMetaplexNode("sandbox", programs);
    const purser = await node.start();
    const cast = [purser.wallet, node.newWallet(), node.newWallet()].map((key) => makers(node, key));
    const [wallet, friend, stranger] = cast;
    async function canTake({ takings }, who) {
      for (const builder of takings(who)) {
        const { transaction } = await who.built(builder);
        const options = { encoding: "base64", replaceRecentBlockhash: true };
        if (!(await node.rpc("simulateTransaction", transaction, options)).value.err) return true;
      }
      return false;
    }
    const survey = async (nft) => ({
      wallet: await canTake(nft, wallet),
      stranger: await canTake(nft, stranger),
      lamports: await node.lamports(wallet.address),
      strangersLamports: await node.lamports(stranger.address),
    });

    const seen = { failed: 0, asked: 0, landed: 0, lost: 0, taken: 0 };
    for (let draw = 0; draw < DRAWS; draw++) {
      const choices = dice(`metaplex ${draw}`);
      const nft = await (draw % 3 === 2 ? drawProgrammable : drawCore)(choices, cast);
      const moves = Array.from({ length: choices.pick([1, 1, 1, 2]) }, () => choices.pick(nft.moves)());
      const builder = transactionBuilder().add(moves);
      const limits = { SOL: { perOperation: "0" }, [nft.token]: { perOperation: "0" } };
      purser.setPolicy({ limits, recipients: [friend.address] });
      const input = { ...(await wallet.built(builder, wallet.address)), dryRun: true };
      const { structuredContent: verdict } = await purser.raw("send_transaction", input);
      const reasons = verdict?.warnings.find((warning) => warning.startsWith("The real call")) ?? "";
      const others = reasons
        .replace("The real call would need the owner's approval.", "")
        .replace(COST, "")
        .replace(PAYEES, "");
      if (!verdict || others.trim()) {
        seen[verdict ? "asked" : "failed"]++;
        continue;
      }

      const before = await survey(nft);
      await wallet.send(builder);
      const after = await survey(nft);
      const counted = Object.fromEntries(
        [...reasons.matchAll(COST)].map(([, amount, token = "SOL"]) => [token, Number(amount)]),
      );
      const story = `Draw ${draw}: ${verdict.summary} ${reasons}`;
      seen.landed++;
      expect(Number(before.lamports - after.lamports), story).toBeLessThanOrEqual(Math.round((counted.SOL ?? 0) * 1e9));
      // What the stranger could take anyway needs no signature of the wallet's.
      if (before.stranger) continue;
      if (before.wallet && !after.wallet) {
        seen.lost++;
        expect(counted[nft.token], story).toBe(1);
      }
      if (after.stranger || after.strangersLamports > before.strangersLamports) {
        seen.taken++;
        expect(reasons, story).toMatch(PAYEES);
      }
    }
    process.stderr.write(`Metaplex oracle: ${JSON.stringify(seen)}\n`);
    for (const count of Object.values(seen)) expect(count).toBeGreaterThan(0);
  },
  DRAWS * 10_000,
);
