import type { Base64EncodedWireTransaction } from "@solana/transactions";
import { getAccount } from "../chain/accounts.ts";
import type { Chain } from "../chain/rpc/connection.ts";
import { NotOffered, RpcError } from "../chain/rpc/exchange.ts";
import { unsignedOf } from "./compile.ts";
import type { Step } from "./plan.ts";

/** The feature gate `enable_tx_v1`. */
export const VERSION_1_GATE = "txv1aq4pp281K9um3tnPgkfX8UqtFT6wcVW3hNezGLL";
export const FEATURE_PROGRAM = "Feature111111111111111111111111111111111111";

/** On a cluster, a node may simulate what no leader would take. A chain on this machine is its one node. */
async function isGateOpen(chain: Chain): Promise<boolean> {
  const { network } = await chain.cluster();
  if (network === "sandbox" || network === "localnet") return true;
  const gate = await getAccount(chain, VERSION_1_GATE);
  // Its data is an optional slot, which is there once the feature is active.
  return gate?.owner === FEATURE_PROGRAM && gate.data[0] === 1;
}

/**
 * Whether the cluster allows version 1, and the node runs this step in it. Any refusal or failure is a no: if the
 * form was not the cause, the older form's simulation says what is. An outage is no answer, and is thrown.
 */
export async function takesVersion1(chain: Chain, step: Pick<Step, "instructions">, wallet: string): Promise<boolean> {
  if (!(await isGateOpen(chain))) return false;
  const { wire } = unsignedOf({ instructions: step.instructions, version: 1 }, wallet);
  const text = Buffer.from(wire).toString("base64") as Base64EncodedWireTransaction;
  try {
    const { value } = await chain.rpc
      .simulateTransaction(text, { encoding: "base64", replaceRecentBlockhash: true })
      .send();
    return !value.err;
  } catch (error) {
    if (error instanceof RpcError || error instanceof NotOffered) return false;
    throw error;
  }
}
