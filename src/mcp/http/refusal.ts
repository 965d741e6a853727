/** A request turned away before it reached a protocol server, in the form that MCP clients can show. */
export function refusal(status: number, message: string, code = -32000): Response {
  return Response.json({ jsonrpc: "2.0", error: { code, message }, id: null }, { status });
}

export function refusalForNow(status: number, problem: string, waitMs: number): Response {
  const seconds = Math.max(1, Math.ceil(waitMs / 1000));
  const response = refusal(status, `${problem} Try again in ${seconds} s.`);
  response.headers.set("retry-after", String(seconds));
  return response;
}
