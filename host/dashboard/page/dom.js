// Small builders. Strings only ever become text nodes.

import { act, base, callPath } from "./api.js";

/** @typedef {Node | string | false | null | undefined} Child */

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} tag @param {string} className @param {...Child} children */
export function el(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  return fill(node, ...children);
}

/** Replaces a node's children with those that are not empty. @param {HTMLElement} node @param {...Child} children */
export function fill(node, ...children) {
  node.replaceChildren(...children.flatMap((child) => (child ? [child] : [])));
  return node;
}

/** Lists the terms that have a value. @param {[string, ...Child[]][]} entries */
export function terms(entries) {
  const present = entries.filter(([, ...value]) => value.some(Boolean));
  return el("dl", "", ...present.flatMap(([term, ...value]) => [el("dt", "", term), el("dd", "", ...value)]));
}

/** @param {string[]} names */
export const chips = (names) => el("ul", "chips", ...names.map((name) => el("li", "", name)));

/** @param {string} path relative to the dashboard @param {string} className @param {...Child} children */
export function link(path, className, ...children) {
  const node = el("a", className, ...children);
  node.setAttribute("href", base + path);
  return node;
}

/** @param {import("./api.js").Row} row */
export const callLink = (row) => link(callPath(row.id), "mono", row.summary);

/**
 * A button that acts on a call, unless it is marked aria-disabled.
 * @param {string} id @param {"stop" | "approve" | "decline"} action
 */
export function actionButton(id, action) {
  const button = el("button", action, action[0].toUpperCase() + action.slice(1));
  button.onclick = () => {
    if (button.ariaDisabled !== "true") act(id, action).catch((error) => toast(error.message));
  };
  return button;
}

let toastTimer = 0;

/** @param {string} message */
function toast(message) {
  const node = fill(byId("toast"), message);
  node.hidden = false;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (node.hidden = true), 5000);
}

/** @type {Record<string, string>} */
const outcomes = { needs_approval: "no answer", invalid_arguments: "invalid", unknown_tool: "unknown", output_limit: "too long", plugin_failed: "crashed", not_found: "not found", exit: "failed" };

/** @param {import("./api.js").Row} row */
export function stateLabel(row) {
  const word = row.code ? (outcomes[row.code] ?? row.code) : row.state === "running" && row.job ? "job" : row.state;
  return el("span", `state ${row.state}`, word);
}

/** @param {number} ms */
export function duration(ms) {
  if (ms < 1000) return `${ms} ms`;
  return ms < 10_000 ? `${(ms / 1000).toFixed(1)} s` : wholeSeconds(ms);
}

/** @param {number} ms */
function wholeSeconds(ms) {
  const s = Math.max(0, Math.floor(ms / 1000));
  if (s < 60) return `${s} s`;
  return s < 3600 ? `${Math.floor(s / 60)}m ${s % 60}s` : `${Math.floor(s / 3600)}h ${Math.floor(s / 60) % 60}m`;
}

/** How far the host's clock is ahead of the browser's. */
let skew = 0;

/** @param {number} hostNow */
export const setClock = (hostNow) => void (skew = hostNow - Date.now());

/**
 * A time that [tick] keeps current: how long since a moment, or how long is left until it.
 * @param {"since" | "until"} kind @param {number} moment
 */
export function timer(kind, moment) {
  const node = el("time", kind === "since" ? "took" : "");
  Object.assign(node.dataset, { kind, moment });
  showTime(node);
  return node;
}

/** @param {HTMLElement} node */
function showTime(node) {
  const passed = Date.now() + skew - Number(node.dataset.moment);
  node.textContent = node.dataset.kind === "since" ? wholeSeconds(passed) : `${wholeSeconds(-passed)} left`;
}

export const tick = () => document.querySelectorAll("time").forEach(showTime);

/**
 * Makes a parent's children one for each row, keeping those that exist, and with them the focus.
 * @param {Element} parent
 * @param {import("./api.js").Row[]} rows
 * @param {(row: import("./api.js").Row) => HTMLElement} build
 * @returns {boolean} whether a child went
 */
export function keepChildren(parent, rows, build) {
  const wanted = new Map(rows.map((row) => [row.id, row]));
  const gone = [...parent.children].filter((child) => !wanted.delete(child.getAttribute("data-id") ?? ""));
  gone.forEach((child) => child.remove());
  for (const row of wanted.values()) parent.appendChild(build(row)).dataset.id = row.id;
  return gone.length > 0;
}

/** @param {number} ms */
export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
