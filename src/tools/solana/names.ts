import { isName } from "../../core/address.ts";
import { PurserError } from "../../core/errors.ts";
import type { Chain } from "./rpc/connection.ts";

/** The address that an address argument stands for. */
export async function resolveAddress(_chain: Chain, addressOrName: string): Promise<string> {
  if (!isName(addressOrName)) return addressOrName;
  throw new PurserError("UNSUPPORTED", "Names are not resolved.", "Give the address itself.");
}
