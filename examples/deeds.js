// A made-up program. A deed is an account whose data is its holder's address. The one instruction names a new holder.
const PROGRAM = "Deed111111111111111111111111111111111111111";

export default ({ defineWrite, fields, resolveAddress, PublicKey, TransactionInstruction }) => {
  const addressIn = (data) => (data.length === 32 ? new PublicKey(data).toBase58() : undefined);

  const deeds = {
    name: "Deeds",
    programs: [PROGRAM],
    decodeInstruction({ accounts: [deed, holder], data }) {
      const heir = addressIn(data);
      return holder && heir && { kind: "move", actor: holder, verb: "give", object: `deed ${deed} to ${heir}` };
    },
    decodeAccount({ address, data }) {
      const owner = addressIn(data);
      return owner && { authorities: {}, assets: [{ token: address, units: 1n, owner }] };
    },
    async describeAccount({ data }) {
      const holder = addressIn(data);
      return holder && { kind: "deed", summary: `A deed held by ${holder}.` };
    },
    errors: { [PROGRAM]: { 1: { reason: "the signer does not hold the deed" } } },
    async positions({ rpc }, owner) {
      const filters = [{ memcmp: { offset: 0n, bytes: owner, encoding: "base58" } }];
      const found = await rpc.getProgramAccounts(PROGRAM, { encoding: "base64", filters }).send();
      return found.map(({ pubkey }) => ({ kind: "deed", address: pubkey, holdings: [{ token: pubkey, units: 1n }] }));
    },
  };

  const giveDeed = defineWrite({
    name: "give_deed",
    title: "Give a deed away",
    description: "Gives one of this wallet's deeds to another address.",
    toolset: "extras",
    input: { deed: fields.plainAddress("From get_portfolio"), to: fields.address("The new holder") },
    output: {},
    async plan({ deed, ...input }, { chain, wallet }) {
      const to = await resolveAddress(chain, input.to);
      const keys = [
        { pubkey: new PublicKey(deed), isSigner: false, isWritable: true },
        { pubkey: new PublicKey(await wallet()), isSigner: true, isWritable: false },
      ];
      const data = new PublicKey(to).toBuffer();
      const instructions = [new TransactionInstruction({ programId: new PublicKey(PROGRAM), keys, data })];
      return {
        summary: `Give deed ${deed} to ${to}.`,
        steps: [{ instructions, intent: { spends: { [deed]: 1n }, recipients: [to] } }],
        details: {},
      };
    },
  });

  return { protocols: [deeds], actions: [giveDeed] };
};
