// Keeps the page in step with the host, the address bar and the keyboard.

import { focusApprovals, showActive } from "./active.js";
import { Refusal, base, callPath, get, unlock } from "./api.js";
import { showDetail } from "./detail.js";
import { byId, fill, setClock, sleep, tick } from "./dom.js";
import { neighbour, selectRow, showRows } from "./list.js";
import { loadPolicy } from "./policy.js";

/** @typedef {import("./api.js").Row} Row */

/** The least time between two requests for changes, however busy the host is. */
const paceMs = 100, retryMs = 1000;

/** @type {Map<string, Row>} */
const calls = new Map();
let unlocked = false, selected = "";

/** @param {import("./api.js").Changes} changes */
function apply({ rows, more, oldest, active, now }) {
  setClock(now);
  rows.forEach((row) => calls.set(row.id, row));
  if (more) return;
  const unfinished = new Set(active), before = calls.size;
  for (const { id, version, state } of calls.values()) {
    if (state === "running" || state === "waiting" ? !unfinished.has(id) : version < oldest) calls.delete(id);
  }
  if (rows.length > 0 || calls.size < before || before === 0) showRows([...calls.values()].sort((a, b) => b.order - a.order));
  showActive(active.flatMap((id) => calls.get(id) ?? []), now);
  showDetail(selected, calls.get(selected)?.version ?? 0);
}

/** Follows one host until a request fails. */
async function follow() {
  await loadPolicy();
  calls.clear();
  for (let query = ""; ; ) {
    /** @type {import("./api.js").Changes} */
    const changes = await get(`calls${query}`);
    apply(changes);
    setConnection("Live");
    query = `?after=${changes.version}`;
    if (changes.rows.length > 0 && !changes.more) await sleep(paceMs);
  }
}

/** @param {"Live" | "Offline" | "Locked"} state */
function setConnection(state) {
  if (byId("connection").textContent === state) return;
  fill(byId("connection"), state).className = state.toLowerCase();
  byId("offline").hidden = state !== "Offline";
  byId("locked").hidden = state !== "Locked";
  if (state !== "Live") showActive([], 0);
  if (state !== "Offline") unlocked = state === "Live";
  route();
}

async function connect() {
  for (;;) {
    try {
      if (await unlock()) await follow();
      setConnection("Locked");
      await newLink();
    } catch (error) {
      if (!(error instanceof Refusal && error.status === 401)) setConnection("Offline");
      await sleep(retryMs);
    }
  }
}

/** Waits until a link is opened, in this tab or another. */
const newLink = () => new Promise((resolve) => (onhashchange = onstorage = resolve));

function route() {
  const [view, id = ""] = location.pathname.slice(base.length).split("/");
  const current = view === "policy" ? "policy" : "calls";
  for (const name of ["calls", "policy"]) {
    byId(name).hidden = !unlocked || name !== current;
    byId(`to-${name}`).ariaCurrent = name === current ? "page" : null;
  }
  selected = id;
  byId("calls").classList.toggle("selected", id !== "");
  if (!unlocked) return;
  selectRow(id);
  showDetail(id, calls.get(id)?.version ?? 0);
}

/** @param {string} path @param {boolean} [replace] whether to leave no entry in the history */
function go(path, replace) {
  history[replace ? "replaceState" : "pushState"](null, "", path);
  route();
  // On a narrow screen, the call takes the list's place.
  if (selected && !byId("list").offsetParent) byId("detail").focus();
}

document.onclick = (event) => {
  const anchor = /** @type {Element} */ (event.target).closest("a");
  if (!anchor || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go(anchor.pathname);
  if (anchor.id === "to-policy") loadPolicy().catch(() => {}); // a plugin may have failed since; the header tells of a lost host
};

/** @param {number} step */
function move(step) {
  const row = neighbour(step);
  if (row) go(base + callPath(row.id), selected !== "");
}

/** @param {string} id */
function backTo(id) {
  if (!byId(id).offsetParent || id === "list" && selected) go(`${base}calls`);
  byId(id).focus();
}

/** Keys that work anywhere but in a field. @type {Record<string, () => unknown>} */
const pageKeys = { j: () => move(1), k: () => move(-1), a: focusApprovals, "/": () => backTo("search"), Escape: () => backTo("list") };
/** @type {Record<string, () => unknown>} */
const listKeys = {
  ...pageKeys, ArrowDown: () => move(1), ArrowUp: () => move(-1), PageDown: () => move(15), PageUp: () => move(-15),
  Home: () => move(-Infinity), End: () => move(Infinity), Enter: () => byId("detail").focus(),
};
/** @type {Record<string, () => unknown>} */
const searchKeys = { Enter: () => byId("list").focus(), ArrowDown: () => byId("list").focus() };

document.onkeydown = (event) => {
  const keys = { list: listKeys, search: searchKeys, outcome: {} }[/** @type {Element} */ (event.target).id] ?? pageKeys;
  const action = /** @type {typeof pageKeys} */ (keys)[event.key];
  if (!action || !unlocked || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  action();
};

byId("to-calls").setAttribute("href", `${base}calls`);
byId("to-policy").setAttribute("href", `${base}policy`);
onpopstate = route;
addEventListener("hashchange", () => unlocked && unlock().catch(() => {})); // takes a token out of the address bar
setInterval(tick, 1000);
connect();
