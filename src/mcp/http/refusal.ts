/** A request turned away before it reached a protocol server, in the form that MCP clients can show. */
export function refusal(status: number, message: string, code = -32000): Response {
  return Response.json({ jsonrpc: "2.0", error: { code, message }, id: null }, { status });
}
