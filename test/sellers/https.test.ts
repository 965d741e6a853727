import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import { join } from "node:path";
import { expect, test } from "vitest";
import { fetchPublic } from "../../src/tools/web/fetch-public.ts";
import { atEnd, spawnPurser, tempFolder } from "../support/purser.ts";

const folder = tempFolder();
const [key, cert] = [join(folder, "key.pem"), join(folder, "cert.pem")];
const subject = ["-subj", "/CN=shop.test", "-addext", "subjectAltName=DNS:shop.test,IP:127.0.0.1"];
execFileSync("openssl", ["req", "-x509", "-newkey", "rsa:2048", "-nodes", ...subject, "-keyout", key, "-out", cert], {
  stdio: "ignore",
});

const [names, paths] = [[], []];
const SNICallback = (name, done) => names.push(name) && done(null);
const server = createServer({ key: readFileSync(key), cert: readFileSync(cert), SNICallback }, ({ url }, response) => {
  paths.push(url);
  response.end("secure");
});
await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
atEnd(() => server.close().closeAllConnections());
const { port } = server.address();

test("the resolved address is dialled under the URL's name, and a listed origin still needs a good certificate", async () => {
  const url = new URL(`https://shop.test:${port}/untrusted`);
  const resolve = async () => [{ address: "127.0.0.1", family: 4 }];
  const options = { origins: [url.origin], resolve, signal: new AbortController().signal };
  await expect(fetchPublic({ url, method: "GET" }, options)).rejects.toThrow(/SELF_SIGNED/);
  expect(names).toEqual(["shop.test"]);
  expect(paths).not.toContain(url.pathname);
});

test("the built server fetches over HTTPS from an authority that it trusts", async () => {
  const url = `https://127.0.0.1:${port}`;
  const purser = await spawnPurser({ PURSER_FETCH_ORIGINS: url, NODE_EXTRA_CA_CERTS: cert });
  expect(await purser.call("fetch_paid", { url, maxPrice: "0" })).toMatchObject({ httpStatus: 200, body: "secure" });
});
