import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { beforeAll, describe, expect, test } from "vitest";
import { describeRequest } from "../../src/owner/request.ts";
import { requestText } from "../../src/owner/request-text.ts";
import { createToken, openMainnet, validator } from "../support/mainnet.ts";
import { HAS_SURFPOOL, newAddress } from "../support/nodes.ts";
import { withJournal } from "../support/owner.ts";
import { OFFLINE } from "../support/purser.ts";

describe.runIf(HAS_SURFPOOL)("the sheet in a host's dialog", () => {
  let mainnet, purser, mint;
  const asked = [];
  const host = {
    capabilities: { elicitation: {} },
    prepare: (client) =>
      client.setRequestHandler(ElicitRequestSchema, ({ params }) => asked.push(params.message) && { action: "cancel" }),
  };
  beforeAll(async () => {
    mainnet = await openMainnet();
    purser = await mainnet.start({}, {}, host);
    await mainnet.usdc.give(purser.address, 5_000_000_000n);
    mint = await createToken(mainnet, purser, "Harbour Coin", "HRB");
  });

  async function sheet(tool, input, server = purser) {
    server.setPolicy({});
    expect(await server.call(tool, input)).toMatchObject({ status: "needs_approval" });
    return asked.at(-1);
  }

  test("a payment has its dollar value, its rent apart, and its recipient's history", async () => {
    const to = newAddress();
    const first = await sheet("transfer", { to, amount: "1250", token: "USDC" });
    expect(first).toContain("Leaves the wallet: 1250 USDC (about $1,250.00), 25% of the holding");
    expect(first.match(/^(To|Leaves) /gm)).toHaveLength(2);
    expect(first).toContain(`To ${to}: 1250 USDC (about $1,250.00), not paid before`);
    expect(first).toContain("Deposit: 0.00203928 SOL (about $0.31). Rent for 1 account opened for the recipient.");
    expect(first).toContain("Can it be undone? No.");

    purser.setPolicy({ limits: { SOL: { perOperation: "2" } } });
    await purser.call("transfer", { to, amount: "1" });
    expect(await sheet("transfer", { to, amount: "2" })).toContain(`To ${to}: 2 SOL (about $300.00), paid before`);
  });

  test("a stake pays nobody and stays the wallet's", async () => {
    const text = await sheet("stake_sol", { amount: "5", validator });
    expect(text).toContain("Set aside, and still yours: 5 SOL (about $750.00)");
    expect(text).toContain("Deposit: 0.00228288 SOL (about $0.34). Rent for 1 account of yours.");
    expect(text).toContain("Can it be undone? Yes.");
    expect(text).not.toMatch(/^(To|Leaves) /m);
  });

  test("a new token costs only deposits", async () => {
    const text = await sheet("create_token", { name: "Pier", symbol: "PIER", initialSupply: "10" });
    expect(text).toMatch(/Deposit: .* 1 account of yours.*\nDeposit: .* It does not come back/);
    expect(text).not.toMatch(/^(To|Leaves) /m);
  });

  test("a stranger's name is marked, has no price, and cannot pass for a built-in one", async () => {
    const text = await sheet("transfer", { to: newAddress(), amount: "40", token: mint });
    expect(text).toContain("Leaves the wallet: 40 «HRB», under 0.01% of the holding");
    expect(text).toContain(`Token ${mint}: «Harbour Coin» «HRB», a name that its creator chose`);
    expect(text.split(mint)).toHaveLength(2);

    const fake = await createToken(mainnet, purser, "USD Coin", "usdc");
    expect(await sheet("transfer", { to: newAddress(), amount: "1", token: fake })).toContain("but it is not USDC");
  });

  test("a token payout has one payment a row", async () => {
    const csv = Array.from({ length: 25 }, (_, row) => `${newAddress()},${row + 1}`).join("\n");
    const text = await sheet("batch_transfer", { csv, token: "USDC" });
    expect(text).toMatch(/25 payments, largest first\. None has been paid before\.\nTo \w+: 25 USDC/);
    expect(text).toContain("And 5 more");
    expect(text).toContain("Deposit: 0.050982 SOL (about $7.65). Rent for 25 accounts opened for the recipients.");
  });

  test("advice for the model is left out, and a memo that imitates it is not", async () => {
    const coin = await mainnet.newToken();
    await mainnet.offer(coin, 150_000_000n);
    const swap = { from: "SOL", to: coin.address, amount: "1" };
    expect(await sheet("swap", swap)).toMatch(/not a built-in one\.$/m);
    expect((await purser.call("swap", swap)).warnings.join()).toContain("check_token");
    expect(await sheet("transfer", { to: newAddress(), amount: "1", memo: "a [Next: b]" })).toContain("«a [Next: b]»");
  });

  test("with no price service, the sheet has no dollars and still comes", async () => {
    const blind = await mainnet.start({ GECKOTERMINAL_BASE_URL: OFFLINE }, {}, host);
    const text = await sheet("transfer", { to: newAddress(), amount: "3" }, blind);
    expect(text).toContain("Leaves the wallet: 3 SOL, 3% of the holding");
    expect(text).not.toContain("$");
  });

  test("a request of format 1 or 2, with no names, prices or deposits, is shown whole", async () => {
    const to = newAddress();
    const { operationId } = await purser.call("transfer", { to, amount: "7", token: mint });
    const text = await withJournal(purser, async (journal) => {
      const { operation } = await journal.entry(operationId);
      const { id, reasons, expiresAt, terms, sheet } = operation.approval;
      const { outflows, receives, payments, authorityChanges, fee } = sheet;
      const approval = {
        id,
        reasons,
        expiresAt,
        terms,
        sheet: { outflows, receives, payments, authorityChanges, fee },
      };
      return requestText(await describeRequest(journal, { ...operation, approval }));
    });
    for (const part of [`To ${to}: 7 of token`, `Token ${mint}: No name`, "Leaves the wallet: 0.002", "no limit"])
      expect(text).toContain(part);
  });
});
