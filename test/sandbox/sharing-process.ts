// Run by storage.test.ts, several at once on one home.
import { base58 } from "@scure/base";
import { Sandbox } from "../../src/sandbox/sandbox.ts";

const [home, recipient] = process.argv.slice(2);
const sandbox = new Sandbox(home);
const call = (method, ...params) => JSON.parse(sandbox.handle(JSON.stringify({ id: 1, method, params })));
const wallet = base58.encode(sandbox.secretKey().subarray(32));
sandbox.fundOnce(wallet);
for (let count = 0; count < 40; count++) call("requestAirdrop", recipient, 1_000_000_000);
process.send({ wallet, genesis: call("getGenesisHash").result });
process.once("message", (transactions) => {
  const replies = transactions.map((text) => call("sendTransaction", text, { encoding: "base64" }));
  sandbox.close();
  process.send(
    replies.map(({ error }) => (error ? error.data.err : "landed")),
    () => process.disconnect(),
  );
});
