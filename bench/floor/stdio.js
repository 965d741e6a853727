import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { oneToolServer } from "./one-tool.js";

serveStdio(oneToolServer);
