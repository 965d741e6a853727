export default ({ defineWrite, fields, resolveAddress, toBaseUnits, SOL_DECIMALS, PublicKey, SystemProgram }) => ({
  actions: [
    defineWrite({
      name: "tip",
      title: "Tip in SOL",
      description: "Sends a tip in SOL. For any other payment, use transfer.",
      toolset: "extras",
      input: { to: fields.address("Who gets the tip"), amount: fields.amount("In SOL") },
      output: {},
      async plan(input, { chain, wallet }) {
        const to = await resolveAddress(chain, input.to);
        const lamports = toBaseUnits(input.amount, SOL_DECIMALS, "SOL");
        const parties = { fromPubkey: new PublicKey(await wallet()), toPubkey: new PublicKey(to) };
        const instructions = [SystemProgram.transfer({ ...parties, lamports })];
        return {
          summary: `Tip ${input.amount.text} SOL to ${to}.`,
          steps: [{ instructions, intent: { spends: { SOL: lamports }, recipients: [to] } }],
          details: {},
        };
      },
    }),
  ],
});
