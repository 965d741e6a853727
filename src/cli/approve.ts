import { createInterface } from "node:readline";
import { now } from "../core/clock.ts";
import { PurserError } from "../core/errors.ts";
import { describeRequest, type OwnerRequest } from "../owner/request.ts";
import { requestText } from "../owner/request-text.ts";
import { decide } from "../spend/approval/decide.ts";
import type { Journal } from "../spend/journal/journal.ts";
import type { Invocation } from "./command.ts";
import { findWaiting, notWaiting, type Waiting, withRequests } from "./owner.ts";

/** More lines than this have scrolled the top of the sheet away. */
const SCREEN_LINES = 24;
/** Long enough to read what was typed or pasted before the sheet appeared. */
const TYPE_AHEAD_MS = 150;

/** Gives undefined when the input ends. A line that came before the question is dropped. */
function ask(question: string): Promise<string | undefined> {
  const terminal = createInterface({ input: process.stdin, terminal: false });
  return new Promise((resolve) => {
    const asking = setTimeout(() => {
      process.stdout.write(question);
      terminal.once("line", (line) => {
        resolve(line.trim().toLowerCase());
        terminal.close();
      });
    }, TYPE_AHEAD_MS);
    terminal.once("close", () => {
      clearTimeout(asking);
      resolve(undefined);
    });
  });
}

function show(request: OwnerRequest): void {
  const { operationId, approvalId, expiresAt, payments } = request;
  const whole = requestText(request, Number.POSITIVE_INFINITY);
  console.log(`\nOperation ${operationId}, request ${approvalId}\n\n${whole}`);
  if (payments.length > 1 && whole.split("\n").length > SCREEN_LINES)
    console.log(`\nAgain, without the list:\n${requestText(request, 0)}`);
  console.log(`Lapses in: ${Math.ceil((expiresAt - now()) / 60_000)} min\n`);
}

/** Resolves to whether the terminal can be asked again. */
async function review(journal: Journal, operation: Waiting): Promise<boolean> {
  const { id: operationId, approval } = operation;
  show(await describeRequest(journal, operation));
  const answer = await ask(`Approve request ${approval.id}? Type yes or no; anything else leaves it waiting: `);
  if (answer !== "yes" && answer !== "no") {
    console.log("Left waiting.");
    return answer !== undefined;
  }
  const approve = answer === "yes";
  if (!(await decide(journal, { operationId, approvalId: approval.id, approve, by: "terminal" })))
    throw notWaiting("it lapsed, changed or was decided while you read it");
  const next = "Tell the assistant to repeat its call within 10 minutes; nothing is sent until then.";
  console.log(approve ? `Approved request ${approval.id}. ${next}` : `Declined request ${approval.id}.`);
  return true;
}

export async function run(invocation: Invocation, id: string | undefined): Promise<void> {
  if (!process.stdin.isTTY || !process.stdout.isTTY) {
    const remedy = "The wallet's owner must run it in a terminal of their own. Nothing was approved.";
    throw new PurserError("FORBIDDEN", "purser approve decides only in an interactive terminal.", remedy);
  }
  await withRequests(invocation, async (journal) => {
    const waiting = id === undefined ? ((await journal.awaiting()) as Waiting[]) : [await findWaiting(journal, id)];
    if (waiting.length !== 1) console.log(`${waiting.length || "No"} operations are waiting for approval.`);
    for (const operation of waiting.reverse()) if (!(await review(journal, operation))) break;
  });
}
