#!/usr/bin/env node
// A skillhost plugin with no SDK: it follows proto/skill.proto and docs/protocol.md.

import { createReadStream } from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import grpc from "@grpc/grpc-js";
import protoLoader from "@grpc/proto-loader";

/**
 * @typedef {{tool: string, arguments: Buffer}} Start
 * @typedef {{start?: Start, proceed?: {}, stop?: {}}} CallRequest
 * @typedef {{text?: Buffer, data?: Buffer, error?: {code: string, message: string}}} Result
 * @typedef {{plan?: {reads: string[]}, result?: Result}} CallResponse
 * @typedef {grpc.ServerDuplexStream<CallRequest, CallResponse>} CallStream
 */

const description = {
  name: "words",
  tools: [
    {
      name: "words_count",
      description: "Count the words in a text file.",
      inputSchema: JSON.stringify({
        type: "object",
        properties: { path: { type: "string", description: "The file, from the workspace." } },
        required: ["path"],
        additionalProperties: false,
      }),
      plans: true,
      readOnly: true,
    },
  ],
};

/**
 * @param {string} file
 * @param {AbortSignal} signal
 * @returns {Promise<Result>}
 */
async function countWords(file, signal) {
  let words = 0;
  let inWord = false;
  for await (const chunk of createReadStream(file, { encoding: "utf8", signal })) {
    words += chunk.match(/\S+/g)?.length ?? 0;
    if (inWord && /^\S/.test(chunk)) words--; // one word lies across two chunks
    inWord = /\S$/.test(chunk);
  }
  return { text: Buffer.from(`${words} words`), data: Buffer.from(JSON.stringify({ words })) };
}

/**
 * @param {string} code
 * @param {string} message
 * @returns {Result}
 */
function failure(code, message) {
  return { error: { code, message } };
}

/**
 * Serves one call: Start is answered by a Plan, and Proceed or Stop by the Result.
 * @param {CallStream} stream
 * @param {string} workspace
 */
function serveCall(stream, workspace) {
  const ended = new AbortController();
  let file = "";

  /** @param {Result} result */
  const finish = (result) => {
    if (ended.signal.aborted) return;
    ended.abort();
    stream.write({ result });
    stream.end();
  };

  stream.on("cancelled", () => ended.abort());
  stream.on("data", (/** @type {CallRequest} */ { start, proceed, stop }) => {
    if (start && start.tool !== "words_count") {
      finish(failure("not_found", `there is no tool ${start.tool}`));
    } else if (start) {
      file = path.resolve(workspace, JSON.parse(start.arguments.toString()).path);
      stream.write({ plan: { reads: [file] } });
    } else if (proceed) {
      countWords(file, ended.signal).then(finish, (error) =>
        finish(failure(error.code === "ENOENT" ? "not_found" : "failed", error.message)),
      );
    } else if (stop) {
      finish(failure("canceled", "the count was stopped"));
    }
  });
}

/** @returns {grpc.Server} */
function newServer() {
  const protos = protoLoader.loadSync(["skill.proto", "health.proto"], {
    includeDirs: [fileURLToPath(new URL("proto", import.meta.url))],
  });
  /** @type {(name: string) => grpc.ServiceDefinition} */
  const service = (name) => /** @type {grpc.ServiceDefinition} */ (protos[name]);
  const server = new grpc.Server({ "grpc.max_receive_message_length": 64 << 20 });
  let workspace = "";

  server.addService(service("grpc.health.v1.Health"), {
    check: (_call, reply) => reply(null, { status: "SERVING" }),
  });
  server.addService(service("skillhost.v1.SkillService"), {
    describe: (_call, reply) => reply(null, description),
    configure: (call, reply) => {
      workspace = call.request.workspace;
      reply(null, {});
    },
    call: (stream) => serveCall(stream, workspace),
  });
  return server;
}

if (process.env.SKILLHOST_PLUGIN !== "skill") {
  console.error('This is the "words" plugin for skillhost, which starts it when skills.enabled lists it.');
  process.exit(2);
}

// The host never writes to stdin, and the kernel closes it however the host ends.
process.stdin.on("end", () => process.exit(0)).resume();

const socket = path.join(process.env.PLUGIN_UNIX_SOCKET_DIR ?? "", "plugin.sock");
newServer().bindAsync(`unix:${socket}`, grpc.ServerCredentials.createInsecure(), (error) => {
  if (error) throw error;
  console.log(`1|1|unix|${socket}|grpc`);
});
