// The list of calls. Only the rows in view exist in the document.

import { callPath } from "./api.js";
import { byId, duration, el, link, stateLabel, timer } from "./dom.js";

/** @typedef {import("./api.js").Row} Row */

const list = byId("list"), canvas = byId("rows");
const search = /** @type {HTMLInputElement} */ (byId("search"));
const outcome = /** @type {HTMLSelectElement} */ (byId("outcome"));
const clock = new Intl.DateTimeFormat(undefined, { timeStyle: "medium", hourCycle: "h23" });
const overscan = 200;

/** Every call, newest first, and those that pass the filter. @type {Row[]} */
let all = [], shown = /** @type {Row[]} */ ([]);
/** Where each shown row starts, followed by where the last ends. */
let tops = [0];
let selected = "";
/** @type {Map<Row, HTMLElement>} */
const drawn = new Map();

/** @param {Row} row */
const height = (row) => (row.state === "refused" ? 48 : 30);

/** @param {number} y */
const indexAt = (y) => Math.max(0, tops.findLastIndex((top) => top <= y));

/** Shows new rows. Unless the list is at its top, what is being read stays where it is. @param {Row[]} rows */
export function showRows(rows) {
  const scroll = list.scrollTop, at = indexAt(scroll);
  const anchor = shown[at], offset = scroll - tops[at];
  all = rows;
  layOut();
  if (scroll > 0 && anchor) list.scrollTop = tops[shown.findLastIndex((row) => row.order >= anchor.order)] + offset;
  draw();
}

function layOut() {
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  shown = all.filter((row) => {
    if (outcome.value && !outcome.value.includes(row.state)) return false;
    const text = words.length ? `${row.tool} ${row.summary} ${row.code ?? ""} ${row.why ?? ""} ${row.id}`.toLowerCase() : "";
    return words.every((word) => text.includes(word));
  });
  tops = [0];
  shown.forEach((row, i) => tops.push(tops[i] + height(row)));
  canvas.style.height = `${tops.at(-1)}px`;
  const total = all.length.toLocaleString();
  byId("count").textContent = shown.length < all.length ? `${shown.length.toLocaleString()} of ${total}` : `${total} call${all.length === 1 ? "" : "s"}`;
  byId("none").textContent = all.length ? "No call matches the filter." : "No calls yet. Each appears here as the agent makes it.";
  byId("none").hidden = shown.length > 0;
}

function draw() {
  const first = indexAt(list.scrollTop - overscan);
  const inView = shown.slice(first, indexAt(list.scrollTop + list.clientHeight + overscan) + 1);
  for (const [row, node] of drawn) {
    if (!inView.includes(row) && drawn.delete(row)) node.remove();
  }
  /** @type {Element | null} */
  let next = canvas.firstElementChild;
  inView.forEach((row, i) => {
    const node = drawn.get(row) ?? build(row);
    drawn.set(row, node);
    if (node === next) next = node.nextElementSibling;
    else canvas.insertBefore(node, next);
    node.style.top = `${tops[first + i]}px`;
    Object.assign(node, { ariaSelected: row.id === selected, ariaPosInSet: first + i + 1, ariaSetSize: shown.length });
  });
  if (inView.some((row) => row.id === selected)) list.setAttribute("aria-activedescendant", `row-${selected}`);
  else list.removeAttribute("aria-activedescendant");
}

/** @param {Row} row */
function build(row) {
  const ended = row.state !== "running" && row.state !== "waiting";
  const node = link(callPath(row.id), `row ${row.state}`,
    el("span", "when", clock.format(row.began)), stateLabel(row), el("span", "tool", row.tool), el("span", "mono", row.summary),
    ended ? el("span", "took", duration(row.ms)) : timer("since", row.began),
    row.state === "refused" && el("span", "why", row.why));
  node.style.height = `${height(row)}px`;
  return Object.assign(node, { id: `row-${row.id}`, role: "option", tabIndex: -1 });
}

/** Marks a call as the selected one, and brings it into view. @param {string} id "" for none */
export function selectRow(id) {
  selected = id;
  const i = shown.findIndex((row) => row.id === id);
  if (i >= 0) list.scrollTop = Math.min(tops[i], Math.max(list.scrollTop, tops[i + 1] - list.clientHeight));
  draw();
}

/** The call that lies some rows below the selected one. @param {number} step @returns {Row | undefined} */
export function neighbour(step) {
  const i = shown.findIndex((row) => row.id === selected);
  const target = i < 0 && Number.isFinite(step) ? indexAt(list.scrollTop) : i + step;
  return shown[Math.max(0, Math.min(shown.length - 1, target))];
}

function refilter() {
  layOut();
  list.scrollTop = 0;
  draw();
}

search.oninput = outcome.onchange = refilter;
list.onscroll = draw;
// A row may be redrawn at any time, so the focus stays on the list.
canvas.addEventListener("focusin", () => list.focus());
new ResizeObserver(draw).observe(list);
