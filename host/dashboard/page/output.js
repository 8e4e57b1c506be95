// The selected call's output: a window on its end, or on an earlier part.

import { callPath, get } from "./api.js";
import { byId, sleep } from "./dom.js";

/** @typedef {{text: string, start: number, end: number}} Window */

const panel = byId("output"), screen = byId("screen"), follow = byId("follow"), raw = byId("raw");
const earlier = /** @type {HTMLButtonElement} */ (byId("earlier"));
const refreshMs = 200;

let call = { id: "", live: false };
/** @type {Window | null} */
let shown = null;

/** @param {HTMLElement} toggle */
const isOn = (toggle) => toggle.ariaPressed === "true";

/**
 * Shows a call's output, and goes on doing so while it is live.
 * @param {string} id "" for none @param {boolean} live
 * @returns {Promise<boolean>} whether there is any, or may be
 */
export async function watchOutput(id, live) {
  const another = id !== call.id, mine = (call = { id, live });
  if (another) {
    shown = null;
    follow.ariaPressed = "true";
  }
  if (id && isOn(follow)) await refresh();
  if (mine !== call) return false;
  if (!shown) show(null);
  panel.hidden = !shown && !live;
  if (isOn(follow)) screen.scrollTop = screen.scrollHeight;
  keepUp(mine);
  return !panel.hidden;
}

/** @param {typeof call} mine */
async function keepUp(mine) {
  while (mine.live && (await sleep(refreshMs), mine === call)) {
    if (isOn(follow) && !document.hidden) await refresh();
  }
}

async function refresh() {
  const latest = await load(`seen=${shown?.end ?? 0}`);
  if (latest && isOn(follow)) show(latest);
}

/** @param {string} query @returns {Promise<Window | null>} null if there is nothing, or the view has moved on */
async function load(query) {
  const { id } = call, wasRaw = isOn(raw);
  // The header says when the host does not answer.
  const piece = await get(`${callPath(id)}/output?${query}${wasRaw ? "&raw" : ""}`).catch(() => null);
  return id === call.id && wasRaw === isOn(raw) ? piece : null;
}

/** @param {Window | null} piece */
function show(piece) {
  shown = piece;
  screen.textContent = piece?.text ?? "";
  screen.scrollTop = screen.scrollHeight;
  earlier.disabled = !piece?.start;
  byId("range").textContent = !piece ? "none yet" : piece.start ? `${size(piece.end - piece.start)}, up to byte ${piece.end.toLocaleString()}` : size(piece.end);
}

/** @param {number} bytes */
const size = (bytes) => (bytes < 1000 ? `${bytes} B` : `${(bytes / 1000).toFixed(1)} kB`);

earlier.onclick = async () => {
  follow.ariaPressed = "false";
  const piece = await load(`end=${shown?.start}`);
  if (piece) return show(piece);
  byId("range").textContent = "nothing earlier is kept";
};

follow.onclick = async () => {
  follow.ariaPressed = String(!isOn(follow));
  if (!isOn(follow)) return;
  screen.scrollTop = screen.scrollHeight;
  await refresh();
};

raw.onclick = async () => {
  raw.ariaPressed = String(!isOn(raw));
  const piece = shown && (await load(`end=${shown.end}`));
  if (piece) show(piece);
};

// Reading back, or selecting text, holds the window still.
const hold = () => void (follow.ariaPressed = "false");
screen.onselectstart = screen.ontouchmove = hold;
screen.onpointerdown = (event) => event.offsetX >= screen.clientWidth && hold();
screen.addEventListener("wheel", (event) => event.deltaY < 0 && screen.scrollTop > 0 && hold(), { passive: true });
screen.onkeydown = (event) => void (["ArrowUp", "PageUp", "Home"].includes(event.key) && hold());
// The panel's size settles only once the facts above it are drawn.
new ResizeObserver(() => isOn(follow) && (screen.scrollTop = screen.scrollHeight)).observe(screen);
