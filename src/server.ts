#!/usr/bin/env node
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { loadConfiguration } from "./core/settings.ts";
import { openPurser } from "./mcp/purser.ts";

const purser = await openPurser(loadConfiguration());
serveStdio(() => purser.mcpServer());
