import { z } from "zod";
import { PurserError } from "../../core/errors.ts";
import { quoteStranger } from "../../core/untrusted.ts";
import { parseWebUrl } from "../web/fetch-public.ts";

const MOST_NAMED = 12;

const parameter = z.object({ name: z.string(), type: z.string().nullish(), required: z.boolean().nullish() });

export const linkedAction = z.object({
  type: z.string().nullish(),
  href: z.string(),
  label: z.string(),
  parameters: z.array(parameter).nullish(),
});

type Button = z.infer<typeof linkedAction>;
type Parameter = z.infer<typeof parameter>;

export interface Asked {
  /** Decimal text. */
  amount?: string;
  /** A button's label. */
  choice?: string;
}

/** The one field of a button that takes an amount, if that is certain. */
function amountField({ parameters }: Button): Parameter | undefined {
  const named = parameters?.filter(({ name }) => /amount/i.test(name)) ?? [];
  const [only, another] = named.length > 0 ? named : (parameters?.filter(({ type }) => type === "number") ?? []);
  return another ? undefined : only;
}

function pick(buttons: Button[], { amount, choice }: Asked): Button {
  const named = buttons.filter(({ label }) => !choice || label.trim().toLowerCase() === choice.toLowerCase());
  const fitting = named.length > 1 && (amount || choice) ? named.filter((one) => !amount === !amountField(one)) : named;
  const [only, another] = fitting;
  if (only && !another) return only;
  const labels = buttons
    .slice(0, MOST_NAMED)
    .map((button) => `${quoteStranger(button.label, 50)}${amountField(button) ? " (takes an amount)" : ""}`);
  const remedy = "Ask the user which is meant, and give its label as choice.";
  throw new PurserError("INVALID_INPUT", `This Action offers: ${labels.join(", ")}.`, remedy);
}

/** Where to post for the button that the call means, and its filled fields. Nothing is guessed. */
export function pressButton(buttons: Button[], asked: Asked, base: URL): { url: URL; label: string; data?: object } {
  const button = pick(buttons, asked);
  const { type, href, label, parameters } = button;
  const [field, name] = [amountField(button), quoteStranger(label, 50)];
  if (type && type !== "transaction")
    throw new PurserError("UNSUPPORTED", `${name} gives no transaction to sign.`, "The user can open it in a wallet.");
  if (field && !asked.amount) throw new PurserError("INVALID_INPUT", `${name} needs an amount.`, "Give amount.");
  const other = parameters?.find((one) => one.required && one !== field);
  if (other) {
    const problem = `${name} needs ${quoteStranger(other.name, 30)}, and only an amount can be filled in.`;
    throw new PurserError("UNSUPPORTED", problem, "Give the Action's URL with that value in it, as a solana: link.");
  }
  const filled = href.replace(/\{([^{}]*)\}/g, (_, key: string) => (key === field?.name && asked.amount) || "");
  return { url: parseWebUrl(filled, base), label, data: field && { [field.name]: asked.amount } };
}
