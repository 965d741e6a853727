import { networkInterfaces } from "node:os";

// Other makers' programs run here, and must reach nothing but the tests' own servers.
if (Object.values(networkInterfaces()).some((addresses) => addresses.some(({ internal }) => !internal)))
  throw new Error("These tests need a network namespace with only loopback. Run npm run test:hosts.");
