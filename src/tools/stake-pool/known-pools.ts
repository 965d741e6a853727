export interface KnownPool {
  symbol: string;
  address: string;
  mint: string;
}

const POOLS: [symbol: string, address: string, mint: string][] = [
  ["JitoSOL", "Jito4APyf642JPZPx3hGc6WWJ8zPKtRbRs4P815Awbb", "J1toso1uCk3RLmjorhTtrVwY9HJ7X8V9yYac6Y7kGCPn"],
  ["JupSOL", "8VpRhuxa7sUUepdY3kQiTmX9rS5vx4WgaXiAnXq4KCtr", "jupSoLaHXQiZZTSfEWMTRRgpnyFm8f6sZdosWBjx93v"],
  ["bSOL", "stk9ApL5HeVAwPLr3TLhDXdZS8ptVu7zp6ov8HFDuMi", "bSo13r4TkiE4KumL71LsHTPpL2euBYLFx6h9HP3piy1"],
  ["BNSOL", "Hr9pzexrBge3vgmBNRR8u42CNQgBXdHm4UkUN2DH4a7r", "BNso1VUJnh4zcfpZa6986Ea66P6TCp59hvtNJ8b1X85"],
  ["bbSOL", "2aMLkB5p5gVvCwKkdSo5eZAL1WwhZbxezQr1wxiynRhq", "Bybit2vBJGhPF52GBdNaQfUJ6ZpThSgHBobjWZpLPb4B"],
  ["dSOL", "9mhGNSPArRMHpLDMSmxAvuoizBqtBGqYdT8WGuqgxNdn", "Dso1bDeDjCQxTrWHqUUi63oBvV7Mdm6WaobLbQ7gnPQ"],
  ["hSOL", "3wK2g8ZdzAH8FJ7PKr2RcvGh7V9VYson5hrVsJM5Lmws", "he1iusmfkpAdwvxLNGV8Y1iSbj4rUy6yMhEA3fotn9A"],
  ["JSOL", "CtMyWsrUtAwXWiGr9WjHT5fC3p3fgV8cyGpLTo2LJzG1", "7Q2afV64in6N6SeZsAAB81TJzwDoD6zpqmHkzi9Dcavn"],
  ["PSOL", "pSPcvR8GmG9aKDUbn9nbKYjkxt9hxMS7kF1qqKJaPqJ", "pSo1f9nQXWgXibFtKf7NWYxb5enAM4qfP6UJSiXRQfL"],
  ["vSOL", "Fu9BYC6tWBo1KMKaP3CFoKfRhqv9akmy3DuYwnCyWiyC", "vSoLxydx6akxyMD9XEcPvGYNGq6Nn66oqVb3UkGkei7"],
];

/** Large mainnet pools, as Sanctum's list of liquid staking tokens gives them. */
export const KNOWN_POOLS: readonly KnownPool[] = POOLS.map(([symbol, address, mint]) => ({ symbol, address, mint }));

/** By its symbol in upper case, its address or its mint. */
export const findKnownPool = (name: string): KnownPool | undefined =>
  KNOWN_POOLS.find(({ symbol, address, mint }) => [symbol.toUpperCase(), address, mint].includes(name));
