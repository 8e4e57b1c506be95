// Start a dev server, fetch a page, edit it, see the change, stop the server.
// With VITE=1, the workspace must have Vite installed; otherwise a small server stands in.
import assert from "node:assert/strict";
import net from "node:net";
import { call, client } from "./client.mjs";

/** @param {number} port 0 for any. Resolves to the port if it is free. */
const probe = (port) =>
  new Promise((resolve, reject) => {
    const server = net.createServer().on("error", reject);
    server.listen(port, "127.0.0.1", () => {
      const taken = server.address().port;
      server.close(() => resolve(taken));
    });
  });

const port = await probe(0);
const url = `http://127.0.0.1:${port}/`;
// Like Vite, it first opens the port for a moment to see whether it is free.
const small = `
  const serve = () => require("http").createServer((_, out) => out.end(require("fs").readFileSync("index.html"))).listen(${port}, "127.0.0.1");
  const trial = require("net").createServer((c) => c.destroy()).listen(${port}, () => setTimeout(() => trial.close(() => setTimeout(serve, 400)), 150));`;
const server = process.env.VITE
  ? { command: "npx", argv: ["vite", "--host", "127.0.0.1", "--port", `${port}`, "--strictPort"] }
  : { command: "node", argv: ["-e", small] };

await call("go_write_file", { path: "index.html", content: "<h1>before</h1>\n" });
const { id } = (await call("exec_run", { ...server, background: true })).data;
assert.equal((await call("exec_job", { action: "output", id, waitPort: port, waitMs: 60_000 })).data.ready, true);
assert.match((await call("shell_curl", { args: `-sS ${url}` })).text, /before/);
await call("go_write_edit", { path: "index.html", old: "before", new: "after" });
assert.match((await call("shell_curl", { args: `-sS ${url}` })).text, /after/);
assert.match(await (await fetch(url)).text(), /after/, "the user's browser reaches it too");
assert.equal((await call("exec_job", { action: "stop", id })).data.running, false);
await probe(port);
await client.close();
