// The host's API, and the token that opens it.

/**
 * @typedef {object} Row A call's line in the list. Times are Unix milliseconds.
 * @property {string} id
 * @property {number} order
 * @property {number} version
 * @property {string} tool
 * @property {string} summary
 * @property {"waiting" | "running" | "ok" | "failed" | "refused"} state
 * @property {number} began
 * @property {number} ms
 * @property {boolean} [job]
 * @property {boolean} [asking]
 * @property {string} [code]
 * @property {string} [why]
 *
 * @typedef {{rows: Row[], version: number, more: boolean, oldest: number, active: string[], now: number}} Changes
 * @typedef {{command: string, dir: string, arguments: string, reason: string, rule: string, warnings: string[], deadline: number}} Question
 *
 * @typedef {object} Detail
 * @property {Row} row
 * @property {Question} [question]
 * @property {boolean} kept
 * @property {string} [command]
 * @property {string} [arguments]
 * @property {string} [decision]
 * @property {string} [rule]
 * @property {string} [reason]
 * @property {string} [approval]
 * @property {string[] | null} sandbox
 * @property {number} [exitCode]
 * @property {string} [signal]
 * @property {{kind: string, path: string}[]} [changes]
 * @property {string} [error]
 * @property {string[]} [warnings]
 * @property {string} [text]
 */

/** The path that the dashboard is mounted at, with a slash at its end. */
export const base = new URL("..", import.meta.url).pathname;

// Storage belongs to one port. A cookie would also go to the agent's dev server on the next one.
const storageKey = `skillhost token ${base}`;
let token = "";

/** A response that is not a success. */
export class Refusal extends Error {
  /** @param {number} status @param {string} message */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/**
 * Takes the token out of the address bar, or else from storage, and reports whether the host accepts it.
 * It is stored only then, so that a link with a false token cannot lock the operator out.
 * @returns {Promise<boolean>}
 */
export async function unlock() {
  const offered = new URLSearchParams(location.hash.slice(1)).get("token");
  if (offered !== null) history.replaceState(null, "", location.pathname);
  for (const candidate of [offered, token, withStorage((s) => s.getItem(storageKey))]) {
    if (!candidate || !/^\w+$/.test(candidate)) continue;
    token = candidate;
    try {
      await get("policy");
    } catch (error) {
      if (error instanceof Refusal && error.status === 401) continue;
      throw error;
    }
    withStorage((s) => s.setItem(storageKey, candidate));
    return true;
  }
  return false;
}

/**
 * A browser may forbid storage. The token then lasts as long as the tab's page.
 * @template T
 * @param {(storage: Storage) => T} use
 */
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

/** @param {string} path @returns {Promise<any>} null if the host has nothing to send */
export const get = (path) => request("GET", path);

/** @param {string} id @param {"stop" | "approve" | "decline"} action */
export const act = (id, action) => request("POST", `${callPath(id)}/${action}`);

/** A call's path, under both the page and the API. @param {string} id */
export const callPath = (id) => `calls/${encodeURIComponent(id)}`;

/** @param {string} method @param {string} path */
async function request(method, path) {
  const response = await fetch(`${base}api/${path}`, {
    method, headers: { Authorization: `Bearer ${token}` }, signal: AbortSignal.timeout(30_000),
  });
  if (!response.ok) throw new Refusal(response.status, await response.text());
  return response.status === 204 ? null : response.json();
}
