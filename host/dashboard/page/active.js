// What the operator can act on: the approvals that wait, and the calls that run.

import { callPath, get } from "./api.js";
import { actionButton, byId, callLink, el, fill, keepChildren, sleep, stateLabel, timer } from "./dom.js";

/** @typedef {import("./api.js").Row} Row */

const approvals = byId("approvals"), running = byId("running");

/** How long Approve ignores clicks after its card appears or moves, so that one meant for another card misses. */
const settleMs = 600;
/** A quick call comes and goes without making the list jump. */
const quickMs = 700;

/** @param {Row[]} rows the unfinished calls, oldest first @param {number} now the host's time */
export function showActive(rows, now) {
  const asking = rows.filter((row) => row.asking);
  const hadFocus = approvals.contains(document.activeElement);
  if (keepChildren(approvals, asking, approvalCard)) [...approvals.children].forEach(settle);
  approvals.hidden = asking.length === 0;
  if (hadFocus && !approvals.contains(document.activeElement) && !focusApprovals()) byId("list").focus();
  document.title = asking.length ? `(${asking.length}) Approval needed · skillhost` : "skillhost";

  const lasting = rows.filter((row) => row.state === "running" && (row.job || now - row.began > quickMs));
  keepChildren(running.children[1], lasting, runningItem);
  running.hidden = lasting.length === 0;
}

/** Moves the focus to the first card, and not to a button: no single key approves. */
export function focusApprovals() {
  const first = approvals.querySelector("article");
  first?.focus();
  return first !== null;
}

/** @param {Row} row */
function runningItem(row) {
  const stop = actionButton(row.id, "stop");
  stop.ariaLabel = `Stop ${row.summary}`;
  return el("li", "", stateLabel(row), el("span", "tool", row.tool), callLink(row), timer("since", row.began), stop);
}

/** @param {Row} row */
function approvalCard(row) {
  const card = el("article", "approval");
  card.tabIndex = -1;
  loadQuestion(card, row);
  return card;
}

/** The buttons come with the whole question, never with the row's short form. @param {HTMLElement} card @param {Row} row */
async function loadQuestion(card, row) {
  /** @type {import("./api.js").Detail | null} */
  const detail = await get(callPath(row.id)).catch(() => sleep(1000).then(() => null));
  const q = detail?.question;
  if (!detail && card.isConnected) return loadQuestion(card, row);
  if (!q) return;
  const left = timer("until", q.deadline);
  left.ariaLive = "off";
  fill(card,
    el("div", "question",
      el("p", "", el("strong", "", "Approval needed"), q.reason),
      el("pre", "command", q.command || row.summary),
      el("pre", "dim", `${row.tool} ${q.arguments}`, q.command && ` in ${q.dir}`),
      ...q.warnings.map((warning) => el("p", "bad", warning))),
    el("div", "answers", left, actionButton(row.id, "decline"), actionButton(row.id, "approve")));
  [...approvals.children].slice([...approvals.children].indexOf(card)).forEach(settle);
}

/** @type {WeakMap<Element, number>} */
const settling = new WeakMap();

/** @param {Element} card */
function settle(card) {
  const button = card.querySelector(".approve");
  if (!button) return;
  button.ariaDisabled = "true";
  clearTimeout(settling.get(button));
  settling.set(button, setTimeout(() => (button.ariaDisabled = null), settleMs));
}
