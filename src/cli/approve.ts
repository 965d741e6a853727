import { now } from "../core/clock.ts";
import { PurserError } from "../core/errors.ts";
import { visibleLine } from "../core/untrusted.ts";
import { type Books, currentRequest, decideCurrent } from "../owner/current.ts";
import { describeRequest, type OwnerRequest, summaryOf } from "../owner/request.ts";
import { requestText } from "../owner/request-text.ts";
import { readPause } from "../spend/journal/pause.ts";
import { statusOf } from "../spend/journal/records.ts";
import { ask } from "./ask.ts";
import type { Invocation } from "./command.ts";
import { findRequest, notWaiting, withRequests } from "./owner.ts";

/** More lines than this have scrolled the top of the sheet away. */
const SCREEN_LINES = 24;

function show(request: OwnerRequest): void {
  const { operationId, approvalId, expiresAt, payments } = request;
  const whole = requestText(request, Number.POSITIVE_INFINITY);
  console.log(`\nOperation ${operationId}, request ${approvalId}\n\n${whole}`);
  if (payments.length > 1 && whole.split("\n").length > SCREEN_LINES)
    console.log(`\nAgain, without the list:\n${requestText(request, 0)}`);
  console.log(`Lapses in: ${Math.ceil((expiresAt - now()) / 60_000)} min\n`);
}

/** Resolves to whether the terminal can be asked again. */
async function review(books: Books, operationId: string): Promise<boolean> {
  const operation = await currentRequest(books, operationId);
  if (!operation?.approval || statusOf(operation) !== "needs_approval") {
    console.log(`Operation ${operationId} no longer waits. ${visibleLine(operation?.error ?? "")}`);
    return true;
  }
  const { approval } = operation;
  show(await describeRequest(books.journal, operation));
  const answer = await ask(`Approve request ${approval.id}? Type yes or no; anything else leaves it waiting: `);
  if (answer !== "yes" && answer !== "no") {
    console.log("Left waiting.");
    return answer !== undefined;
  }
  const approve = answer === "yes";
  if (!(await decideCurrent(books, { operationId, approvalId: approval.id, approve, by: "terminal" })))
    throw notWaiting("it lapsed, changed or was decided while you read it");
  const who = approval.call
    ? "A running server with this wallet now carries it out"
    : "It goes ahead when the assistant asks again";
  const next = `${who}. Until then, purser deny ${operationId} takes it back.`;
  console.log(approve ? `Approved request ${approval.id}. ${next}` : `Declined request ${approval.id}.`);
  return true;
}

export async function run(invocation: Invocation, id: string | undefined): Promise<void> {
  if (!process.stdin.isTTY || !process.stdout.isTTY) {
    const remedy = "The wallet's owner must run it in a terminal of their own. Nothing was approved.";
    throw new PurserError("FORBIDDEN", "purser approve decides only in an interactive terminal.", remedy);
  }
  await withRequests(invocation, async (books) => {
    const { journal } = books;
    if (await journal.read(readPause)) console.log("Signing is paused: nothing is sent until you run purser resume.");
    const waiting = id === undefined ? await journal.awaiting() : [await findRequest(journal, id, ["needs_approval"])];
    for (const unused of await journal.approved())
      console.log(`Approved, and not yet sent: ${summaryOf(unused)} To take it back: purser deny ${unused.id}`);
    if (waiting.length !== 1) console.log(`${waiting.length || "No"} operations are waiting for approval.`);
    for (const operation of waiting.reverse()) if (!(await review(books, operation.id))) break;
  });
}
