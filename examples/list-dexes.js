export default ({ z, defineRead, fields, askCoinGeckoOnchain, cleanText }) => ({
  actions: [
    defineRead({
      name: "list_dexes",
      title: "Exchanges on Solana",
      description: "The decentralised exchanges that CoinGecko tracks on Solana. For their pools, use find_pools.",
      toolset: "extras",
      network: "mainnet",
      input: { limit: fields.limit(20, 100) },
      output: { dexes: z.array(z.object({ id: z.string(), name: z.string() })) },
      untrusted: ["name"],
      examples: [{ request: "Which exchanges are there on Solana?", input: {} }],
      async run({ limit }, context) {
        const dex = z.object({ id: z.string(), attributes: z.object({ name: z.string() }) });
        const { value } = await askCoinGeckoOnchain(context, {
          path: "/networks/solana/dexes",
          reply: z.object({ data: z.array(dex) }),
          freshMs: 3_600_000,
        });
        const dexes = value.data.map(({ id, attributes }) => ({ id: cleanText(id), name: cleanText(attributes.name) }));
        return { dexes: dexes.slice(0, limit) };
      },
    }),
  ],
});
