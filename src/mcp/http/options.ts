export interface HttpOptions {
  /** Default: 127.0.0.1. */
  host?: string;
  /** Default: 3000. 0 takes a free port. */
  port?: number;
  /** More names by which the server may be reached, for the Host and Origin checks. */
  allowedHosts?: string[];
}

export interface HttpService {
  /** The MCP endpoint. */
  url: string;
  /** Turns new requests away, and gives those under way `PURSER_HTTP_DRAIN_SECONDS` to finish. */
  close(): Promise<void>;
}
