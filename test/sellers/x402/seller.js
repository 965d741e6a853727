import { getRequestListener } from "@hono/node-server";
import { createKeyPairSignerFromBytes } from "@solana/kit";
import { x402Facilitator } from "@x402/core/facilitator";
import { HTTPFacilitatorClient } from "@x402/core/server";
import { paymentMiddleware, x402ResourceServer } from "@x402/hono";
import { toFacilitatorSvmSigner } from "@x402/svm";
import { ExactSvmScheme as Settling } from "@x402/svm/exact/facilitator";
import { ExactSvmScheme as Selling } from "@x402/svm/exact/server";
import { ExactSvmSchemeV1 } from "@x402/svm/exact/v1/facilitator";
import { Hono } from "hono";

export { getRequestListener };

/** The makers' facilitator on the given node, behind the routes that their client calls. */
export async function facilitatorApp({ secretKey, rpcUrl, networks }) {
  const signer = toFacilitatorSvmSigner(await createKeyPairSignerFromBytes(secretKey), { defaultRpcUrl: rpcUrl });
  const facilitator = new x402Facilitator()
    .register(networks, new Settling(signer))
    .registerV1("solana-devnet", new ExactSvmSchemeV1(signer));
  const handle = (method) => async (context) => {
    const { paymentPayload, paymentRequirements } = await context.req.json();
    return context.json(await facilitator[method](paymentPayload, paymentRequirements));
  };
  return new Hono()
    .get("/supported", (context) => context.json(facilitator.getSupported()))
    .post("/verify", handle("verify"))
    .post("/settle", handle("settle"));
}

/** The makers' middleware, in front of a handler that echoes its request. */
export function sellerApp({ facilitatorUrl, routes }) {
  const server = new x402ResourceServer(new HTTPFacilitatorClient({ url: facilitatorUrl }));
  return new Hono()
    .use(paymentMiddleware(routes, server.register("solana:*", new Selling())))
    .all("*", async (context) => context.json({ sold: context.req.path, asked: await context.req.text() }));
}
