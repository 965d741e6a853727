import type { Context } from "../../actions/context.ts";
import { readArguments } from "../../actions/names.ts";
import { transfer } from "../../actions/payments/transfer.ts";
import { runWrite } from "../../actions/run-write.ts";
import { swap } from "../../actions/swap/swap.ts";
import { withWait } from "../../core/deadline.ts";
import { PurserError } from "../../core/errors.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import type { Order, Trigger } from "../../spend/orders/order.ts";
import { getTicks } from "../../spend/orders/price-watch.ts";
import { type FillTerms, fillTerms, isDollar, type Swap, wordToken } from "../../spend/orders/trigger.ts";
import type { Plan } from "../../spend/plan.ts";
import { getDollarPrices } from "../../spend/policy/dollar-prices.ts";
import { onMainnet } from "../../spend/policy/pricing.ts";
import { type Quantity, toQuantity } from "../../spend/policy/quantity.ts";

const ACTIONS = { transfer, swap };
const WAITS = "The order goes on waiting.";

/** Turning a price in dollars into an amount needs the other token's price too, from two sources. */
async function termsAt(
  context: Context,
  order: Order,
  call: Swap,
  trigger: Trigger,
  usd: Quantity,
): Promise<FillTerms> {
  const { network } = order;
  const counter = trigger.token === call.input.from ? call.input.to : call.input.from;
  const listed = onMainnet(network, counter);
  const [ticks, priceOf] = await Promise.all([
    getTicks(context, network, [counter]),
    getDollarPrices(context, [listed]),
  ]);
  const par = isDollar(network, counter) ? toQuantity("1") : undefined;
  const readings = [ticks.get(counter)?.usd, priceOf(listed).usd, par].flatMap((reading) => reading ?? []);
  if (readings.length >= 2) return fillTerms(call, trigger, usd, readings);
  const problem = `The price is reached, but two sources do not give a price of ${wordToken(network, counter)}, so the fill cannot be checked.`;
  throw new PurserError("UPSTREAM_UNAVAILABLE", problem, WAITS);
}

function assertConfirms({ details }: Plan, { mostQuoted }: Partial<FillTerms>): void {
  if (mostQuoted === undefined || toQuantity(String(details.expectedReceived)) <= mostQuoted) return;
  throw new PurserError("PRICE_MOVED", "The listed price is reached, but a real quote does not confirm it.", WAITS);
}

/**
 * Makes an order's next run as an ordinary operation of the caller who placed it. `usd` is the price that has fired
 * it. It throws only when it has sent nothing.
 */
export async function makeRun(runtime: Runtime, order: Order, signal: AbortSignal, usd?: Quantity): Promise<void> {
  const { id, next, times, call, trigger } = order;
  if (!call) return;
  const caller = { id: order.caller, signal };
  await withWait(runtime.settings.waitMs, signal, async (wait) => {
    const context = runtime.context(wait, caller, () => {});
    const action = ACTIONS[call.tool];
    const terms: Partial<FillTerms> =
      trigger && call.tool === "swap" ? await termsAt(context, order, call, trigger, usd as Quantity) : {};
    const given = { ...call.input, ...(terms.minReceived && { minReceived: terms.minReceived }) };
    const label = times > 1 ? `Run ${next} of ${times} of order ${id}` : `Order ${id}`;
    await runWrite(action, await readArguments(action, given, context.contacts), context, (request) =>
      runtime.spend(
        {
          ...request,
          tool: order.tool,
          asked: `${label}. ${request.asked}`,
          // A call's fingerprint is a hash, so no call can be taken for a run, nor a run for a call.
          fingerprint: `order ${id} run ${next}`,
          happensOnce: true,
          run: { orderId: id, number: next },
          async plan(planning) {
            const plan = await request.plan(planning);
            assertConfirms(plan, terms);
            return { ...plan, summary: `${label}: ${plan.summary}` };
          },
        },
        context,
        caller,
      ),
    );
  });
}
