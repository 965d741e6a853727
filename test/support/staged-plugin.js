/** Pays each amount in a stage of its own, and reports the balance that the last stage was planned on. */
export default ({ defineWrite, z, PublicKey, SystemProgram }) => ({
  actions: [
    defineWrite({
      name: "pay_in_stages",
      title: "Pay in stages",
      description: "Pays one amount after another.",
      toolset: "extras",
      input: { to: z.string(), lamports: z.array(z.number()) },
      output: { seen: z.string() },
      async plan({ to, lamports }, { done, wallet, chain }) {
        const amount = BigInt(lamports[done.size]);
        const [fromPubkey, toPubkey] = [new PublicKey(await wallet()), new PublicKey(to)];
        const step = {
          instructions: [SystemProgram.transfer({ fromPubkey, toPubkey, lamports: amount })],
          intent: { spends: { SOL: amount }, recipients: [to] },
          items: [`stage ${done.size}`],
        };
        const { value } = await chain.rpc.getBalance(to, { commitment: "confirmed" }).send();
        const continues = done.size + 1 < lamports.length;
        return { summary: `Pay ${to}.`, steps: [step], details: { seen: String(value) }, continues };
      },
    }),
  ],
});
