// An agent's main job, with exec alone: install, test, mend, commit.
// DEPENDENCY names a package that exports a test for numbers; the default is a local one.
import assert from "node:assert/strict";
import { call, client } from "./client.mjs";

const run = (command, argv, code) => call("exec_run", { command, argv }, code);
const write = (files) =>
  call("exec_node_script", {
    source: `import fs from "node:fs"; import path from "node:path";
      for (const [name, text] of Object.entries(${JSON.stringify(files)})) {
        fs.mkdirSync(path.dirname(name), {recursive: true});
        fs.writeFileSync(name, text);
      }`,
  });

assert.deepEqual((await client.listTools()).tools.map((t) => t.name).sort(), ["exec_job", "exec_node_script", "exec_run"]);
await run("git", ["init"]);
await write({
  ".gitignore": "node_modules\n",
  "package.json": '{"name": "app", "scripts": {"test": "node test.js"}}',
  "local/package.json": '{"name": "is-number", "version": "1.0.0"}',
  "local/index.js": "module.exports = Number.isFinite",
  "sum.js": "module.exports = (a, b) => a + ' plus ' + b",
  "test.js": "require('assert')(require('is-number')(require('./sum')(1, 2)), 'the sum is no number')",
});
const dependency = process.env.DEPENDENCY ? [process.env.DEPENDENCY] : ["./local", "--offline", "--install-links"];
assert.match((await run("npm", ["install", "--no-audit", "--no-fund", ...dependency])).text, /added 1 package/);
assert.match((await run("npm", ["test"], "exit")).text, /the sum is no number/);
await write({ "sum.js": "module.exports = (a, b) => a + b" });
await run("npm", ["test"]);
await run("git", ["add", "-A"]);
await run("git", ["-c", "user.name=Agent", "-c", "user.email=agent@example.com", "commit", "-m", "Mend the sum"]);
assert.match((await run("git", ["log", "--oneline"])).text, /Mend the sum/);
assert.equal((await run("git", ["status", "--porcelain"])).data.stdout, "");
assert.match((await run("curl", ["--version"], "denied")).text, /not allowlisted/);
await client.close();
