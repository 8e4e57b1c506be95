// The selected call: what was asked, what was decided, and how it ended.

import { Refusal, callPath, get } from "./api.js";
import { actionButton, byId, chips, duration, el, fill, link, stateLabel, terms, timer } from "./dom.js";
import { watchOutput } from "./output.js";

/** @typedef {import("./api.js").Detail} Detail */

const facts = byId("facts"), more = byId("more");
let shown = { id: "", version: 0 };

/** Shows a call, unless this version of it is shown already. @param {string} id "" for none @param {number} version */
export async function showDetail(id, version) {
  if (id === shown.id && version === shown.version) return;
  const mine = (shown = { id, version });
  byId("hint").hidden = id !== "";
  if (!id) return clear();
  try {
    /** @type {Detail} */
    const detail = await get(callPath(id));
    if (mine === shown) render(detail, await watchOutput(id, detail.row.state === "running"), mine);
  } catch (error) {
    if (mine !== shown) return;
    if (!(error instanceof Refusal)) mine.version = -1; // the next news from the host tries again
    clear(el("div", "bar", closeLink()), el("p", "empty", /** @type {Error} */ (error).message));
  }
}

/** @param {...Node} message */
function clear(...message) {
  fill(facts, ...message);
  fill(more);
  watchOutput("", false);
}

const closeLink = () => link("calls", "button", "Close");

/** @param {Detail} d @param {boolean} hasOutput @param {typeof shown} request */
function render(d, hasOutput, request) {
  if (request !== shown) return;
  const { row } = d, command = d.command || d.question?.command || row.summary;
  fill(facts,
    el("div", "bar", stateLabel(row), el("h2", "", row.tool), row.state === "running" && actionButton(row.id, "stop"), closeLink()),
    el("pre", "command", command),
    row.code && el("p", `note ${row.state}`, d.error ?? row.why),
    summary(d),
    ...(d.warnings ?? []).map((warning) => el("p", "note", warning)),
    !d.kept && row.state !== "waiting" && el("p", "dim", "The rest of this call is no longer kept here. Its arguments are in the audit log."));
  const args = d.arguments ?? d.question?.arguments;
  fill(more,
    args && fold("Arguments", args, !hasOutput),
    d.text && fold("Result sent to the agent", d.text, !hasOutput && row.state !== "refused"));
}

/** @param {Detail} d */
function summary(d) {
  const { row } = d, ended = row.state !== "running" && row.state !== "waiting";
  const decision = d.decision ?? (row.state === "waiting" ? "ask" : "");
  const reason = d.reason ?? d.question?.reason ?? "", rule = d.rule ?? d.question?.rule;
  return terms([
    ["Decision", decision, d.approval && `, ${d.approval}`, rule && el("span", "dim", ` · rule ${rule}`),
      !d.error?.includes(reason) && reason && el("p", "dim", reason)],
    ["Sandbox", d.sandbox && (d.sandbox.length ? chips(d.sandbox) : el("span", "warn", "none"))],
    ["Started", new Date(row.began).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium", hourCycle: "h23" }), " · ",
      ended ? el("span", "took", duration(row.ms)) : timer("since", row.began)],
    ["Outcome", ended && (row.code ?? "ok"), d.signal ? `, ${d.signal}` : d.exitCode !== undefined && `, status ${d.exitCode}`],
    ["Changes", d.changes && el("ul", "changes mono", ...d.changes.map((c) => el("li", "", el("span", c.kind, `${c.kind} `), c.path)))],
    ["ID", el("code", "", row.id)],
  ]);
}

/** @param {string} title @param {string} text @param {boolean} open */
function fold(title, text, open) {
  return Object.assign(el("details", "", el("summary", "", title), el("pre", "", text)), { open });
}
