import {
  type ElicitRequestFormParams,
  type InputRequiredResult,
  inputRequired,
  inputResponse,
  type ServerContext,
} from "@modelcontextprotocol/server";
import { type ApprovalHost, type HostAnswer, type Question, QuestionRaised } from "../spend/caller.ts";

const RESPONSE_KEY = "approval";

function formOf({ text }: Question): ElicitRequestFormParams {
  return {
    mode: "form",
    message: text,
    requestedSchema: {
      type: "object",
      properties: { approve: { type: "boolean", title: "Approve this operation", default: false } },
      required: ["approve"],
    },
  };
}

/** Some hosts accept an empty form by themselves, so only an explicit yes approves. */
function answerOf({ action, content }: { action?: string; content?: Record<string, unknown> }): HostAnswer {
  if (action === "accept" && content?.approve === true) return "approve";
  return action === "decline" || (action === "accept" && content?.approve === false) ? "decline" : "unanswered";
}

/** Before 2026-07-28, the server sends a request of its own and waits for the reply. */
export function waitingHost({ mcpReq }: ServerContext): ApprovalHost {
  return {
    ask: (question, timeout) =>
      mcpReq
        .send({ method: "elicitation/create", params: formOf(question) }, { timeout, signal: mcpReq.signal })
        .then(answerOf, () => "unanswered"),
  };
}

/** From 2026-07-28, the call ends with the question, and the host repeats it with the answer and our ticket. */
export function repeatingHost({ mcpReq }: ServerContext): ApprovalHost {
  const ticket = mcpReq.requestState();
  const response = inputResponse(mcpReq.inputResponses, RESPONSE_KEY);
  const answer = response.kind === "elicit" ? answerOf(response) : "unanswered";
  const answered = typeof ticket === "string" ? { ticket, answer } : undefined;
  return { answered, ask: (question) => Promise.reject(new QuestionRaised(question)) };
}

export function askByRepeating(question: Question): InputRequiredResult {
  const inputRequests = { [RESPONSE_KEY]: inputRequired.elicit(formOf(question)) };
  return inputRequired({ inputRequests, requestState: question.ticket });
}
