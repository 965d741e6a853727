import { randomBytes } from "node:crypto";
import { base58 } from "@scure/base";
import { z } from "zod";
import { getAccount } from "../../chain/accounts.ts";
import { formatSol } from "../../core/amounts.ts";
import { resolveToken, SOL } from "../../core/known-tokens.ts";
import { resolveAddress } from "../../tools/names/resolve-address.ts";
import { getAsset } from "../../tools/solana-pay/asset.ts";
import { encodeLink } from "../../tools/solana-pay/link.ts";
import { assertCanHold } from "../../tools/token/recipients.ts";
import { defineRead } from "../define.ts";
import { EXAMPLE } from "../examples.ts";
import * as fields from "../fields.ts";

/** With every byte escaped, the three texts together still fit a QR code. */
const TEXT_BYTES = 200;

export const createPaymentRequest = defineRead({
  name: "create_payment_request",
  title: "Ask for a payment",
  description:
    "Makes a Solana Pay link and QR code that asks someone for SOL or a token. Moves nothing. Keep the link: check_payment takes it. To pay someone, use transfer.",
  toolset: "solana-pay",
  ownNetworkOnly: true,
  input: {
    amount: fields.amount("Whole tokens as decimal text. Default: the payer chooses").optional(),
    token: fields.tokenOrSol(),
    recipient: fields.address("Who is paid: address or .sol name. Default: this wallet").optional(),
    label: fields.chainText(TEXT_BYTES, "Who asks, shown in the payer's wallet").optional(),
    message: fields.chainText(TEXT_BYTES, "What it is for, shown in the payer's wallet").optional(),
    memo: fields.chainText(TEXT_BYTES, "Public on-chain note").optional(),
    allowProgramOwner: z.boolean().optional().describe("Allow a keyless recipient, such as a multisig vault"),
  },
  output: {
    url: z.string(),
    reference: z.string(),
    recipient: z.string(),
    token: z.string(),
    amount: z.string().optional(),
    warnings: z.array(z.string()),
  },
  examples: [
    { request: "Give me a QR code so that a friend can pay me 0.25 SOL.", input: { amount: "0.25" } },
    {
      request: "Bill a customer 40 of this token for order 17.",
      input: { amount: "40", token: EXAMPLE.mint, label: "Corner Shop", message: "Order 17" },
    },
  ],
  async run({ amount, label, message, memo, allowProgramOwner, ...input }, { chain, wallet, attachImage }) {
    const { network } = await chain.cluster();
    const token = resolveToken(network, input.token);
    const recipient = input.recipient ? await resolveAddress(chain, input.recipient) : await wallet();
    const [asset, account, rent] = await Promise.all([
      getAsset(chain, token),
      getAccount(chain, recipient),
      chain.rent(0),
    ]);
    assertCanHold({ address: recipient, account, allowProgramOwner });
    const units = amount && asset.toUnits(amount);

    const reference = base58.encode(randomBytes(32));
    const url = encodeLink({ recipient, amount: amount?.text, token, references: [reference], label, message, memo });
    const { toBuffer } = (await import("qrcode")).default;
    attachImage(await toBuffer(url, { scale: 6 }));

    const isBelowRent = token === SOL && !account && units !== undefined && units < rent;
    const warnings = [
      network !== "mainnet" &&
        `A link names no network. A wallet set to mainnet would pay real funds, and check_payment looks only on ${network}.`,
      isBelowRent && `The recipient has no account yet, so a payment under ${formatSol(rent)} SOL will fail.`,
      asset.mayKeepFee && "This token's issuer keeps a fee, so less than the amount will arrive.",
    ];
    return {
      url,
      reference,
      recipient,
      token,
      amount: amount?.text,
      warnings: warnings.filter((text) => text !== false),
    };
  },
});
