// Starts the real binary with a real MCP client on its stdio, and Chromium on its dashboard.

import { execFileSync } from "node:child_process";
import { createRequire } from "node:module";

const require = createRequire(new URL("../../../e2e/", import.meta.url));
const { chromium } = require("playwright-core");
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");

/**
 * Runs a scenario with the binary, the config file and the browser that the command line names.
 * It fails if the page throws, or breaks its content security policy.
 * @param {(rig: {page: any, link: string, call: (name: string, args: object) => Promise<any>, client: any}) => Promise<void>} scenario
 */
export async function withRig(scenario) {
  const [binary, config, executablePath] = process.argv.slice(2);
  const client = new Client({ name: "test", version: "1" });
  await client.connect(new StdioClientTransport({ command: binary, args: ["mcp", "--config", config, "--dashboard", "0"] }));
  const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
  try {
    const link = execFileSync(binary, ["dashboard", "--config", config], { encoding: "utf8" }).trim();
    const page = await (await browser.newContext({ viewport: { width: 1280, height: 760 }, locale: "en-GB" })).newPage();
    /** @type {string[]} */
    const faults = [];
    page.on("pageerror", (/** @type {Error} */ error) => faults.push(error.stack ?? ""));
    page.on("console", (/** @type {any} */ message) => /Content Security|Trusted/.test(message.text()) && faults.push(message.text()));
    const call = async (/** @type {string} */ name, /** @type {object} */ args) => (await client.callTool({ name, arguments: args })).structuredContent;
    await scenario({ page, link, call, client });
    if (faults.length > 0) throw new Error(faults.join("\n"));
  } finally {
    await Promise.all([browser.close(), client.close()]);
  }
}
