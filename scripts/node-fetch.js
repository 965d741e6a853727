// Stands in for web3.js's fallback for old Nodes, whose imports print a deprecation warning on Node 22.
export default globalThis.fetch;
