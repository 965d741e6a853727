import { Keypair, PublicKey, TransactionInstruction } from "@solana/web3.js";
import fc from "fast-check";
import { expect, test } from "vitest";
import { JUPITER_PROGRAM } from "../../src/core/programs.ts";
import { decodeRoute, slippageReaching, withSlippage } from "../../src/tools/jupiter/route-instruction.ts";
import { minimumOf } from "../../src/tools/trade/pair.ts";

const SEEDED = { seed: 6, numRuns: 500 };
const u64 = fc.bigInt({ min: 1n, max: 2n ** 64n - 1n });
const bps = fc.integer({ min: 0, max: 10_000 });
const keys = Array.from({ length: 10 }, () => ({ pubkey: Keypair.generate().publicKey }));

test("the slippage chosen is the widest that keeps the minimum", () => {
  const property = fc.property(u64, fc.nat(1100), bps, (expected, thousandths, allowed) => {
    const least = (expected * BigInt(thousandths)) / 1000n;
    const chosen = slippageReaching(least, expected, allowed);
    expect(chosen === undefined).toBe(least > expected);
    if (chosen === undefined) return;
    expect(chosen).toBeLessThanOrEqual(allowed);
    expect(minimumOf(expected, chosen)).toBeGreaterThanOrEqual(least);
    if (chosen < allowed) expect(minimumOf(expected, chosen + 1)).toBeLessThan(least);
  });
  fc.assert(property, SEEDED);
});

test("a short instruction is not read, and a new slippage changes nothing else", () => {
  const name = fc.constantFrom("bb64facc31c4af14", "d19853937cfed8e901");
  const terms = fc.uint8Array({ maxLength: 60, size: "max" });
  const property = fc.property(name, terms, fc.integer({ min: 5, max: 10 }), bps, (hex, rest, count, slippageBps) => {
    const data = Buffer.concat([Buffer.from(hex, "hex"), rest]);
    const programId = new PublicKey(JUPITER_PROGRAM);
    const instruction = new TransactionInstruction({ programId, keys: keys.slice(0, count), data });
    const route = decodeRoute(instruction);
    expect(route !== undefined).toBe(rest.length >= 22 && count >= 8);
    if (!route) return;
    const changed = withSlippage(instruction, slippageBps);
    expect(decodeRoute(changed)).toEqual({ ...route, slippageBps });
    expect(withSlippage(changed, route.slippageBps).data).toEqual(data);
  });
  fc.assert(property, SEEDED);
});
