// Stands in for the LGPL package of the same name. Only web3.js's `Connection` uses it, and Purser makes none.
export class CommonClient {
  constructor() {
    throw new Error("Purser is built without web3.js's Connection.");
  }
}
export const WebSocket = CommonClient;
