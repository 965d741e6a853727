import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { describe, expect, test } from "vitest";
import { loadConfiguration } from "../../src/core/settings.ts";
import { newAddress, openNode, SOL } from "../support/nodes.ts";
import { OFFLINE, spawnPurser, startPurser, testEnv } from "../support/purser.ts";
import { startRelay } from "../support/relay.ts";
import { startSigner } from "./signer-stand-ins.ts";

const node = await openNode("sandbox");
const reply = (status, body) => (response) => response.writeHead(status).end(JSON.stringify(body));

async function start(service, settings = {}, startServer = startPurser) {
  const [signer, relay] = [await startSigner(service), await startRelay(node)];
  node.fund(signer.address);
  const purser = await startServer({ RPC_URL: relay.url, ...signer.settings, ...settings });
  purser.setPolicy({ limits: { SOL: { perDay: "1.5" } }, overLimit: "refuse" });
  const payment = { to: newAddress(), amount: "1" };
  async function expectRefused(error) {
    const text = await purser.refusal("transfer", payment);
    expect(text).toMatch(error);
    expect(text).toContain("Nothing was sent");
    expect(relay.count("sendTransaction")).toBe(0);
    signer.fault = signer.otherKey = undefined;
    return text;
  }
  const leftToday = async () => (await purser.call("get_wallet")).limits[0].leftToday;
  return { signer, purser, payment, expectRefused, leftToday };
}

describe.each(["turnkey", "privy", "aws-kms"])("%s", (service) => {
  test("the built server pays once the service is well, and nothing is sent or reserved before", async () => {
    const { signer, purser, payment, expectRefused, leftToday } = await start(service, {}, spawnPurser);
    const drop = (response) => response.destroy();
    signer.fault = drop;
    await expectRefused(/^UPSTREAM_UNAVAILABLE: The signer, .* could not be reached/);
    expect(await purser.call("get_wallet")).toMatchObject({ address: signer.address, canSign: true });

    signer.fault = drop;
    await expectRefused(/could not be reached/);
    signer.fault = reply(200, {});
    await expectRefused(/cannot read/);
    signer.otherKey = generateKeyPairSync("ed25519").privateKey;
    await expectRefused(/not that address's Ed25519 signature/);
    const secrets = Object.values(signer.secrets);
    signer.fault = reply(503, { message: secrets.join(" ") });
    const said = (await expectRefused(/HTTP 503/)) + purser.stderr();
    for (const secret of secrets) expect(said).not.toContain(secret.slice(12, 32));

    await expect.poll(leftToday).toBe("1.5");
    expect((await purser.call("transfer", payment)).status).toBe("confirmed");
    expect(await node.lamports(payment.to)).toBe(SOL);
  });

  test("a wrong credential is refused, with the settings to check", async () => {
    const [name] = Object.keys((await startSigner(service)).secrets);
    const { expectRefused } = await start(service, { [name]: "ab".repeat(32) });
    await expectRefused(/^INVALID_SETTING: .* refused the request \(HTTP 401.*Check PURSER_SIGNER_KEY/s);
  });
});

test("a slow service's request is dropped, and frees what was reserved", async () => {
  const { signer, expectRefused, leftToday } = await start("aws-kms", { PURSER_WAIT_SECONDS: "8" });
  await leftToday();
  let dropped;
  signer.fault = (response) => {
    dropped = once(response, "close");
  };
  await expectRefused(/^UPSTREAM_UNAVAILABLE: The signer gave no answer/);
  expect(await dropped).toEqual([]);
  await expect.poll(leftToday).toBe("1.5");
});

test("Turnkey's wish for more approvers is an error, and not a wait", async () => {
  const { signer, expectRefused, leftToday } = await start("turnkey");
  await leftToday();
  signer.fault = reply(200, { activity: { id: "a", status: "ACTIVITY_STATUS_CONSENSUS_NEEDED" } });
  await expectRefused(/Turnkey did not sign \(ACTIVITY_STATUS_CONSENSUS_NEEDED\)/);
});

test("a transaction with a second signer lands too", async () => {
  const { purser } = await start("privy");
  const { status, mint } = await purser.call("create_token", { name: "Sprout", symbol: "SPR", initialSupply: "5" });
  expect([status, await node.account(mint)]).toEqual(["confirmed", expect.anything()]);
});

test("settings are judged only for the chosen service", () => {
  const load = (env) => () => loadConfiguration({ env: testEnv(env) });
  const vault = { PURSER_SIGNER: "vault", PURSER_SIGNER_KEY: "a", VAULT_ADDR: OFFLINE, VAULT_TOKEN: "b" };
  expect(load({ VAULT_ADDR: "unix:///agent" })().key.hosted).toBeUndefined();
  expect(load({ ...vault, VAULT_TOKEN: "" })).toThrow("VAULT_TOKEN is not set");
  expect(load({ ...vault, VAULT_ADDR: "http://vault.invalid" })).toThrow("in the clear");
  expect(load({ ...vault, PURSER_WALLET: "main" })).toThrow("both set");
  const kms = {
    PURSER_SIGNER: "aws-kms",
    PURSER_SIGNER_KEY: "a",
    AWS_REGION: "eu-west-1",
    AWS_ENDPOINT_URL_KMS: OFFLINE,
  };
  expect(load(kms)).toThrow("AWS_ACCESS_KEY_ID is not set");
});
