import { randomBytes } from "node:crypto";
import { expect, test } from "vitest";
import { signerFromSeed } from "../../src/spend/signer.ts";
import { newAddress, openNode, SOL } from "../support/nodes.ts";
import { startRelay } from "../support/relay.ts";

const node = await openNode("sandbox");
const WRONG = /^INVALID_SETTING.*not that address's Ed25519 signature/;

/** `signer.behave` stands in for the key until it is unset. */
async function start(settings) {
  const [relay, real] = [await startRelay(node), signerFromSeed(randomBytes(32))];
  const signer = { address: real.address, sign: (...given) => (signer.behave ?? real.sign)(...given) };
  node.fund(signer.address);
  const env = { RPC_URL: relay.url, PURSER_HOME: undefined, ...settings };
  const purser = await node.start(env, { extensions: { signer } });
  purser.setPolicy({ limits: { SOL: { perDay: "1.5" } }, overLimit: "refuse" });
  return { purser, relay, signer, real, payment: { to: newAddress(), amount: "1" } };
}

async function expectNothingDone({ purser, relay, signer, payment }) {
  await expect.poll(async () => (await purser.call("get_wallet")).limits[0].leftToday).toBe("1.5");
  expect(relay.count("sendTransaction")).toBe(0);
  signer.behave = undefined;
  await purser.call("transfer", payment);
  await expect.poll(() => node.lamports(payment.to), { timeout: 20_000 }).toBe(SOL);
}

test.each([
  ["returns 64 wrong bytes", () => async () => randomBytes(64), WRONG],
  ["returns 64 zeros", () => async () => new Uint8Array(64), WRONG],
  ["returns text", () => async () => "a".repeat(64), WRONG],
  ["holds another key", () => signerFromSeed(randomBytes(32)).sign, WRONG],
  ["changes the message", (real) => (message) => real.sign(message.fill(1, -4)), WRONG],
  ["throws", () => () => JSON.parse("{"), /^UPSTREAM_UNAVAILABLE: The signer failed \(.*JSON/],
])("a signer that %s gives an error, with nothing sent or reserved", async (_, behaviour, error) => {
  const rig = await start({ PURSER_WAIT_SECONDS: "20" });
  rig.signer.behave = behaviour(rig.real);
  const text = await rig.purser.refusal("transfer", rig.payment);
  expect(text).toMatch(error);
  expect(text).toContain("Nothing was sent");
  await expectNothingDone(rig);
});

test("a slow signer is told to stop, and its late signature is not used", async () => {
  const rig = await start({ PURSER_WAIT_SECONDS: "8" });
  let late;
  rig.signer.behave = (message, options) =>
    new Promise((resolve) => {
      late = { options, sign: () => resolve(rig.real.sign(message)) };
    });
  expect(await rig.purser.refusal("transfer", rig.payment)).toMatch(/^UPSTREAM_UNAVAILABLE: The signer gave no answer/);
  expect(late.options.signal.aborted).toBe(true);
  late.sign();
  await expectNothingDone(rig);
});

test("cancelling the call reaches the signer", async () => {
  const [rig, cancel] = [await start(), new AbortController()];
  const told = new Promise((resolve) => {
    rig.signer.behave = (_, { signal }) => {
      signal.addEventListener("abort", () => resolve(signal.reason.code));
      cancel.abort();
      return new Promise(() => {});
    };
  });
  await expect(rig.purser.call("transfer", rig.payment, { signal: cancel.signal })).rejects.toThrow();
  expect(await told).toBe("CANCELLED");
  await expectNothingDone(rig);
});
