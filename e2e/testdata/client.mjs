// The official TypeScript client, connected to `skillhost mcp`.
import assert from "node:assert/strict";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const [skillhost, config] = process.argv.slice(2);
export const client = new Client({ name: "e2e", version: "1" });
await client.connect(new StdioClientTransport({ command: skillhost, args: ["mcp", "--config", config], env: process.env }));

/**
 * Calls a tool and checks its error code.
 * @param {string} name
 * @param {Record<string, unknown>} args
 * @param {string} [code] the expected code; none for success
 */
export async function call(name, args, code) {
  const result = await client.callTool({ name, arguments: args }, undefined, { timeout: 600_000 });
  const text = result.content[0].text;
  assert.equal(result.structuredContent.error?.code, code, `${name} ${JSON.stringify(args)}\n${text}`);
  assert.equal(Boolean(result.isError), code !== undefined);
  return { text, ...result.structuredContent };
}
