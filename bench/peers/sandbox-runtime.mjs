// Runs each line of stdin as a command through sandbox-runtime's library, and
// answers with the milliseconds that took. A command that fails ends the program.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { SandboxManager } from "@anthropic-ai/sandbox-runtime";

/**
 * @param {string} command
 * @returns {Promise<number>} milliseconds from the call to the command's end
 */
async function time(command) {
  const began = performance.now();
  const wrapped = await SandboxManager.wrapWithSandbox(command);
  const [status] = await once(spawn(wrapped, { shell: true, stdio: ["ignore", "ignore", "inherit"] }), "close");
  const took = performance.now() - began;
  SandboxManager.cleanupAfterCommand();
  if (wrapped === command) throw new Error(`${command} was not sandboxed`);
  if (status !== 0) throw new Error(`${command} exited with status ${status}`);
  return took;
}

await SandboxManager.initialize({
  network: { allowedDomains: [], deniedDomains: [] },
  filesystem: { denyRead: ["~/.ssh"], allowWrite: ["."], denyWrite: [] },
});
try {
  for await (const command of createInterface({ input: process.stdin })) {
    console.log(await time(command));
  }
} finally {
  await SandboxManager.reset();
}
