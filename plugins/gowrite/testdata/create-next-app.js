#!/usr/bin/env node
// Stands in for create-next-app in tests that have no network. It records how it was run.
const fs = require("node:fs");
const path = require("node:path");

/** @type {string[]} */
const [app, ...flags] = process.argv.slice(2);

/**
 * @param {string} name a path inside the app
 * @param {string} content
 */
function write(name, content) {
  fs.mkdirSync(path.dirname(path.join(app, name)), { recursive: true });
  fs.writeFileSync(path.join(app, name), content);
}

write("package.json", JSON.stringify({ name: path.basename(app), flags }));
if (path.basename(app) === "broken") process.exit(3);
write("app/page.tsx", "export default function Page() {}\n");
write("node_modules/next/bin", "#!/bin/sh\n");
fs.chmodSync(path.join(app, "node_modules/next/bin"), 0o755);
fs.symlinkSync("next/bin", path.join(app, "node_modules/link"));
console.log(`Success! Created ${app}`);
