// The enabled skills and the policy in force.

import { get } from "./api.js";
import { byId, chips, el, fill, terms } from "./dom.js";

/**
 * @typedef {Partial<Record<"read" | "write" | "protect" | "hide" | "network" | "env" | "secrets", string[]>>} Access
 * @typedef {{tool?: string, command?: string, args?: string[], decision: string, reason?: string}} Rule
 * @typedef {{workspace: string, state_dir: string, sandbox: string, danger: string, access?: Access, limits: Record<string, number>,
 *   rule?: Record<string, Rule>, plugin?: Record<string, {access?: Access}>}} Config
 * @typedef {{name: string, tools: string[], settings?: Record<string, unknown>, error?: string}} Skill
 * @typedef {{name: string, ok: boolean, detail: string, remedy?: string}} Layer
 * @typedef {{version: string, config: Config, skills: Skill[], layers: Layer[], exposure: string}} Policy
 */

/** Fetches the policy, and shows it in its view and in the header. */
export async function loadPolicy() {
  /** @type {Policy} */
  const policy = await get("policy");
  const { config } = policy;
  showStanding(policy);
  fill(byId("policy"),
    section("Skills", policy.skills.map((skill) => describeSkill(skill, config))),
    section("Access", describeAccess(config)),
    section("Rules", [["danger", config.danger, el("span", "dim", " · for commands such as rm -rf /")], ...Object.entries(config.rule ?? {}).map(describeRule)]),
    section("Sandbox", [["mode", config.sandbox], ...policy.layers.map(describeLayer)]),
    section("Limits", Object.entries(config.limits).map(([key, value]) => [key, value.toLocaleString()])),
    section("Host", [["version", policy.version], ["state_dir", el("code", "", config.state_dir)]]));
}

/** @param {Policy} policy */
function showStanding({ config, layers, exposure }) {
  const missing = layers.filter((layer) => !layer.ok).map((layer) => layer.name);
  const weak = config.sandbox === "off" ? "Sandbox off" : missing.length > 0 && `Sandbox lacks ${missing.join(", ")}`;
  fill(byId("tier"), weak || "Full sandbox").className = weak ? "warn" : "";
  fill(byId("workspace"), config.workspace);
  fill(byId("exposure"), `Commands can read this page's token, and so approve their own calls, because ${exposure}.`).hidden = !exposure;
}

/** @typedef {Parameters<typeof terms>[0][0]} Entry */

/** @param {string} title @param {Entry[]} entries */
const section = (title, entries) => el("section", "", el("h2", "", title), entries.length ? terms(entries) : el("p", "dim", "None."));

/** @param {Skill} skill @param {Config} config @returns {Entry} */
function describeSkill(skill, config) {
  const settings = Object.entries({ ...skill.settings, ...config.plugin?.[skill.name]?.access });
  return [skill.name, chips(skill.tools), skill.error && el("p", "bad", skill.error),
    ...settings.map(([key, value]) => el("pre", "dim", `${key} = ${JSON.stringify(value)}`))];
}

/** @param {Config} config @returns {Entry[]} */
function describeAccess({ workspace, access = {} }) {
  const network = access.network ?? ["open"];
  /** @param {string[] | undefined} names @param {string} always */
  const list = (names, always) => [names && chips(names), el("p", "dim", always)];
  return [
    ["write", chips([workspace, ...(access.write ?? [])])],
    ["read", ...list(access.read, "What is writable. Commands read all that is not hidden.")],
    ["protect", ...list(access.protect, "By default: git's hooks, the config and skillhost itself.")],
    ["hide", ...list(access.hide, "By default: credential stores and the host's records.")],
    ["network", chips(network.length ? network : ["none"])],
    ["env", access.env && chips(access.env)],
    ["secrets", access.secrets && chips(access.secrets)],
  ];
}

/** @param {[string, Rule]} entry @returns {Entry} */
function describeRule([name, rule]) {
  const pattern = [rule.tool, rule.command, ...(rule.args ?? [])].filter(Boolean).join(" ");
  return [name, el("span", rule.decision === "deny" ? "bad" : "warn", `${rule.decision} `), el("code", "", pattern), rule.reason && el("p", "dim", rule.reason)];
}

/** @param {Layer} layer @returns {Entry} */
function describeLayer(layer) {
  return [layer.name, el("span", layer.ok ? "good" : "bad", layer.ok ? "works" : "missing"),
    el("span", "dim", ` · ${layer.detail}`), layer.remedy && el("p", "", layer.remedy)];
}
