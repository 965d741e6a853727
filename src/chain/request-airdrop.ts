import type { Signature } from "@solana/keys";
import { pause, type Wait } from "../core/deadline.ts";
import { PurserError } from "../core/errors.ts";
import { describeFailure } from "./failure.ts";
import type { Chain } from "./rpc/connection.ts";
import { InternalFault, NotOffered } from "./rpc/exchange.ts";

const POLL_MS = 400;
const OTHER_FAUCET = "Ask for less, try later, or use https://faucet.solana.com.";

export interface Airdrop {
  status: "confirmed" | "pending";
  signature: string;
}

async function waitForLanding(chain: Chain, signature: Signature, wait: Wait): Promise<{ err: unknown }> {
  for (; ; await pause(POLL_MS, wait)) {
    const [status] = (await chain.rpc.getSignatureStatuses([signature]).send()).value;
    if (status && status.confirmationStatus !== "processed") return status;
  }
}

function faucetError(error: PurserError): PurserError {
  if (error instanceof NotOffered)
    return new PurserError(
      error.code,
      "This node has no faucet.",
      "Use the public endpoint, or https://faucet.solana.com.",
    );
  if (error instanceof InternalFault)
    return new PurserError(error.code, "The faucet did not pay: it is empty, or gives less at once.", OTHER_FAUCET);
  const problem = error.code === "RATE_LIMITED" ? "The faucet is empty, or its daily limit is reached." : error.message;
  return new PurserError(error.code, problem, OTHER_FAUCET);
}

/** Only the sandbox takes `mint`: any other node would pass over it, and give SOL. */
export async function requestAirdrop(
  chain: Chain,
  owner: string,
  units: bigint,
  wait: Wait,
  mint?: string,
): Promise<Airdrop> {
  const signature = (await chain
    .request("requestAirdrop", mint ? [owner, units, { mint }] : [owner, units])
    .catch((error: unknown) => {
      if (!(error instanceof PurserError)) throw error;
      throw faucetError(error);
    })) as Signature;
  const landed = await waitForLanding(chain, signature, wait).catch(() => undefined);
  if (landed?.err)
    throw new PurserError(
      "UPSTREAM_UNAVAILABLE",
      `The airdrop failed: ${describeFailure(chain.protocols, landed.err).reason}.`,
      OTHER_FAUCET,
    );
  return { status: landed ? "confirmed" : "pending", signature };
}
