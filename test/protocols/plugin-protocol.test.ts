import { readFileSync } from "node:fs";
import { PublicKey, Transaction, TransactionInstruction } from "@solana/web3.js";
import { expect, test } from "vitest";
import deedsPlugin from "../../examples/deeds.js";
import { createServer } from "../../src/index.ts";
import * as kit from "../../src/mcp/kit.ts";
import { createMint } from "../support/mints.ts";
import { newAddress, openNode, SOL } from "../support/nodes.ts";
import { testEnv } from "../support/purser.ts";
import { assemble } from "../swap/sbpf.ts";

const node = await openNode("sandbox");
const {
  protocols: [deeds],
  actions: [giveDeed],
} = deedsPlugin(kit);
const [PROGRAM] = deeds.programs;
node.sandbox.setAccount(PROGRAM, {
  lamports: SOL,
  owner: "BPFLoader2111111111111111111111111111111111",
  data: assemble(readFileSync(new URL("deeds.sbpf", import.meta.url), "utf8")),
  executable: true,
});

function placeDeed(holder) {
  const deed = newAddress();
  node.setAccount(deed, { lamports: 2_000_000n, owner: PROGRAM, data: new PublicKey(holder).toBuffer() });
  return deed;
}

const holderOf = async (deed) => new PublicKey((await node.account(deed)).data).toBase58();

/** The same gift as a transaction built elsewhere. */
async function gift({ wallet }, deed, to) {
  const keys = [
    { pubkey: new PublicKey(deed), isSigner: false, isWritable: true },
    { pubkey: wallet.publicKey, isSigner: true, isWritable: false },
  ];
  const { value } = await node.rpc("getLatestBlockhash");
  const transaction = new Transaction({ feePayer: wallet.publicKey, recentBlockhash: value.blockhash })
    .add(new TransactionInstruction({ programId: new PublicKey(PROGRAM), keys, data: new PublicKey(to).toBuffer() }))
    .serialize({ requireAllSignatures: false });
  return { transaction: transaction.toString("base64") };
}

const startWith = (protocol, actions = []) => node.start({}, { extensions: { protocols: [protocol], actions } });

test("the guide shows the example as it is", () => {
  expect(readFileSync("docs/adding-a-protocol.md", "utf8")).toContain(readFileSync("examples/deeds.js", "utf8"));
});

test("one plugin's protocol reaches the portfolio, inspection, history and errors", async () => {
  const purser = await node.start({ PURSER_PLUGINS: "examples/deeds.js" }, { spawn: true });
  const [deed, to] = [placeDeed(purser.address), newAddress()];
  expect((await purser.call("get_portfolio")).positions).toEqual([
    { protocol: "Deeds", kind: "deed", address: deed, holdings: [{ token: deed, amount: "1" }] },
  ]);
  expect(await purser.call("inspect_address", { address: deed })).toMatchObject({
    kind: "deed",
    summary: `A deed held by ${purser.address}.`,
  });

  const { status, signature } = await purser.call("give_deed", { deed, to });
  expect([status, await holderOf(deed)]).toEqual(["confirmed", to]);
  const explained = await purser.call("explain_transaction", { signature });
  expect(explained).toMatchObject({
    summary: expect.stringContaining(`ave deed ${deed} to ${to}.`),
    programs: ["Deeds"],
  });
  expect(await purser.refusal("give_deed", { deed, to: newAddress() })).toContain("the signer does not hold the deed");
});

test("giving away a thing that is no token is an outflow, held to limits and recipients", async () => {
  const purser = await startWith(deeds);
  const [deed, to] = [placeDeed(purser.address), newAddress()];
  const call = await gift(purser, deed, to);
  expect((await purser.call("simulate_transaction", call)).changes).toEqual(
    expect.arrayContaining([
      { owner: purser.address, token: deed, amount: "-1" },
      { owner: to, token: deed, amount: "1" },
    ]),
  );

  const limits = { SOL: { perOperation: "1" } };
  purser.setPolicy({ limits, overLimit: "refuse" });
  expect(await purser.refusal("send_transaction", call)).toMatch(new RegExp(`^POLICY_REFUSED.*${deed}`));
  limits[deed] = { perOperation: "1" };
  purser.setPolicy({ limits, overLimit: "refuse", recipients: [newAddress()] });
  expect(await purser.refusal("send_transaction", call)).toMatch(new RegExp(`^POLICY_REFUSED.*${to}`));
  expect(await holderOf(deed)).toBe(purser.address);

  purser.setPolicy({ limits, overLimit: "refuse", recipients: [to] });
  expect((await purser.call("send_transaction", call)).status).toBe("confirmed");
  expect(await holderOf(deed)).toBe(to);
});

test("a claim on SOL kept elsewhere is an outflow too, beside the account's own lamports", async () => {
  const decodeAccount = ({ data }) => ({
    authorities: {},
    assets: [{ token: "SOL", claim: "allowance", units: 5n * SOL, owner: new PublicKey(data).toBase58() }],
  });
  const purser = await startWith({ ...deeds, decodeAccount });
  purser.setPolicy({ limits: { SOL: { perOperation: "4" } }, overLimit: "refuse" });
  const call = await gift(purser, placeDeed(purser.address), newAddress());
  expect(await purser.refusal("send_transaction", call)).toMatch(/^POLICY_REFUSED.*\b5(\.\d+)? SOL/);
});

test("a plan that does not declare the thing it gives away is refused", async () => {
  const plan = async (input, context) => {
    const { steps, ...rest } = await giveDeed.plan(input, context);
    return { ...rest, steps: [{ ...steps[0], intent: { recipients: [input.to] } }] };
  };
  const purser = await startWith(deeds, [{ ...giveDeed, plan }]);
  const deed = placeDeed(purser.address);
  expect(await purser.refusal("give_deed", { deed, to: newAddress() })).toMatch(/^UNEXPECTED_EFFECTS/);
  expect(await holderOf(deed)).toBe(purser.address);
});

test("a decoder's faulty answer is never trusted", async () => {
  const misspelt = (...given) => ({ ...deeds.decodeInstruction(...given), kind: "moves" });
  const asking = await startWith({ ...deeds, decodeInstruction: misspelt });
  const deed = placeDeed(asking.address);
  asking.setPolicy({ limits: { SOL: { perOperation: "1" }, [deed]: { perOperation: "1" } } });
  expect((await asking.call("send_transaction", await gift(asking, deed, newAddress()))).status).toBe("needs_approval");

  const failing = await startWith({ ...deeds, decodeAccount: () => ({ authorities: {}, asset: [] }) });
  const call = await gift(failing, placeDeed(failing.address), newAddress());
  expect(await failing.refusal("send_transaction", call)).toContain("The protocol Deeds gives something unusable");
});

test.each([
  [[{ ...deeds, programs: ["TokenzQdBNbLqP5VEhdkAS6EPFLC1PHnBqCXEpPxuEb"] }], "which belongs to the protocol Token"],
  [[deeds, { ...deeds, name: "Titles" }], "which belongs to the protocol Deeds"],
  [[{ ...deeds, decodeAcount: deeds.decodeAccount }], "decodeAcount"],
  [[{ ...deeds, programs: ["deeds"] }], "must be a base58 address"],
])("an unusable protocol stops the start (%#)", async (protocols, problem) => {
  await expect(createServer({ env: testEnv(), protocols })).rejects.toThrow(problem);
});

test("the kit's token helpers pay a token to a wallet that has no account for it", async () => {
  const payToken = kit.defineWrite({
    ...giveDeed,
    name: "pay_token",
    input: { mint: kit.fields.token(), to: kit.fields.address("To"), amount: kit.fields.amount("How much") },
    async plan({ mint, to, amount }, { chain, wallet: getWallet }) {
      const wallet = await getWallet();
      const { token, destination } = await kit.readTokenParties(chain, wallet, mint, { address: to });
      const units = kit.toTokenUnits(amount, token);
      const draws = kit.drawFrom(await kit.getTokenAccounts(chain, wallet, { mint }), units, token);
      const instructions = await kit.tokenTransfer(chain, { wallet, token, draws, destination });
      const spends = { [mint]: units, SOL: await kit.tokenAccountRent(chain, token) };
      const summary = `Pay ${kit.formatTokens(units, token)} to ${to}.`;
      return { summary, steps: [{ instructions, intent: { spends, recipients: [to] } }], details: {} };
    },
  });
  const purser = await node.start({}, { extensions: { actions: [payToken] } });
  const [mint, to] = [await createMint(node, node.newWallet(), { decimals: 2 }), newAddress()];
  await mint.give(purser.address, 500n);
  expect((await purser.call("pay_token", { mint: mint.address, to, amount: "1.25" })).status).toBe("confirmed");
  expect(await node.tokens(to, mint.address)).toBe(125n);
});
