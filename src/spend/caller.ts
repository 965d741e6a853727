export type HostAnswer = "approve" | "decline" | "unanswered";

export interface Question {
  /** Plain text for the owner: everything that the approval covers. */
  text: string;
  /** Names this one request in the journal. It is single-use, and must never reach a tool result. */
  ticket: string;
}

/** A host that can put a question to its user. */
export interface ApprovalHost {
  /** An answer that came with the call, where the protocol asks by having the call repeated. */
  answered?: { ticket: string; answer: HostAnswer };
  /** Asks and waits. Where the call must be repeated instead, it throws `QuestionRaised`. */
  ask(question: Question, timeoutMs: number): Promise<HostAnswer>;
}

/** Ends the call so that the transport can hand the question to the host. Not an error. */
export class QuestionRaised extends Error {
  readonly question: Question;

  constructor(question: Question) {
    super("The host must ask its user.");
    this.question = question;
  }
}

export type Progress = (message: string, done?: number, total?: number) => void;

/** Whoever made a call, as far as the transport knows. */
export interface Caller {
  /** Recorded in the journal. */
  id?: string;
  /** Joins the call's spans to the caller's own trace. */
  traceparent?: string;
  /** Fires when the caller cancels. */
  signal?: AbortSignal;
  progress?: Progress;
  host?: ApprovalHost;
  /** The host draws results as MCP Apps. */
  showsViews?: boolean;
}
