/** Ed25519's field and curve constant, from RFC 8032. */
const P = 2n ** 255n - 19n;
const D = 37095705934669439343138083508754565189542113879843219016388785533085940283555n;

/** By the Jacobi symbol, for a value that is not zero. Its time depends on the value, so it is not for secrets. */
function isSquare(value: bigint): boolean {
  let [top, bottom, bottomBits, isPositive] = [value, P, Number(P & 7n), true];
  while (top !== 0n) {
    let topBits = Number(top & 7n);
    while (topBits % 2 === 0) {
      top >>= 1n;
      topBits = Number(top & 7n);
      if (bottomBits === 3 || bottomBits === 5) isPositive = !isPositive;
    }
    if (topBits % 4 === 3 && bottomBits % 4 === 3) isPositive = !isPositive;
    const rest = bottom % top;
    bottom = top;
    bottomBits = topBits;
    top = rest;
  }
  return isPositive;
}

/**
 * Whether 32 bytes are an Ed25519 point, as web3.js judges it. That takes the root of x² = (y² - 1) / (dy² + 1),
 * which costs several times more than learning that there is one.
 */
export function isCurvePoint(bytes: Uint8Array): boolean {
  const encoded = BigInt(`0x${Buffer.from(bytes).reverse().toString("hex")}`);
  const y = BigInt.asUintN(255, encoded);
  if (y >= P) return false;
  const ySquared = (y * y) % P;
  // Then x is zero, which has no negative.
  if (ySquared === 1n) return encoded === y;
  return isSquare(((ySquared + P - 1n) * (D * ySquared + 1n)) % P);
}
