// The page's one connection to its visitor's run. statelab/web/server/channel.py describes the messages.
import { announce } from "./banner.js";
import { hearOfLive } from "./connection.js";
import { discard, draw } from "../panels/panel.js";

const RETRY = 1000, LONGEST_SILENCE = 15_000; // milliseconds
const UNKNOWN_TAB = 4404;

// A panel that moves on the page stands in both places for a moment, so they are not kept by their ids.
const panels = new Set();
let socket, token, reopening, surveyed = "", commands = 0, drawing = Promise.resolve();
export let status = null;

function send(message) {
  if (socket?.readyState === WebSocket.OPEN) socket.send(JSON.stringify(message));
}

export function command(name, value) {
  send({ command: name, value, id: ++commands });
}

export function move(move) {
  send({ move });
}

// Panels in a closed tab are not drawn. The server is told which others are in view, and which of those leads:
// the one pointed at, or else the first figure that shows whole.
function survey() {
  for (const root of panels) if (!root.isConnected) panels.delete(root), discard(root);
  const open = [...panels].filter((root) => root.offsetParent !== null).map((root) => {
    const { top, bottom, left } = root.getBoundingClientRect();
    const whole = Boolean(root.style.height) && top >= 0 && bottom <= innerHeight;
    return { id: root.dataset.panel, top, left, rank: bottom < 0 || top > innerHeight ? 0 : 1 + whole + 2 * root.matches(":hover") };
  }).sort((a, b) => b.rank - a.rank || a.top - b.top || a.left - b.left);
  const view = { visible: open.map(({ id }) => id), inView: open.filter(({ rank }) => rank).length };
  if (JSON.stringify(view) !== surveyed) send(view);
  surveyed = JSON.stringify(view);
}

function markStale() {
  for (const root of panels) {
    root.classList.toggle("lab-stale", root.run !== status?.run);
    root.classList.toggle("lab-tuned", Boolean(status?.tuned));
  }
}

const painted = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));

function receive({ data }) {
  hearOfLive(true);
  openIn(LONGEST_SILENCE);
  const message = JSON.parse(data);
  if (message.panels) return (drawing = drawing.then(() => show(message)));
  if (message.banner) return announce(message.banner, () => send({ dismiss: true }));
  status = message.status;
  markStale();
  dispatchEvent(new Event("lab-status"));
}

async function show({ run, panels: drawn }) {
  for (const root of [...panels]) {
    const panel = drawn[root.dataset.panel];
    if (!panel) continue;
    if (root.run !== run && !status?.tuned) root.zoom = {};
    root.run = run;
    await draw(root, panel).catch(reportError);
  }
  markStale();
  await painted();
  send({ drawn: true });
}

// Any end of the socket leads here again: a close, a refusal, or a silence longer than the server ever keeps.
function open() {
  if (socket) Object.assign(socket, { onmessage: null, onclose: null }).close();
  socket = new WebSocket(new URL(`../../live/${token}`, import.meta.url).href.replace(/^http/, "ws"));
  socket.onopen = () => { surveyed = ""; survey(); };
  socket.onmessage = receive;
  socket.onclose = ({ code }) => {
    hearOfLive(false, code === UNKNOWN_TAB);
    openIn(RETRY);
  };
  openIn(LONGEST_SILENCE);
}

function openIn(delay) {
  clearTimeout(reopening);
  reopening = setTimeout(() => (hearOfLive(false), open()), delay);
}

export function connect(newToken) {
  if (newToken === token && socket.readyState <= WebSocket.OPEN) return;
  token = newToken;
  open();
}

// A panel's frames so far, each with a caption.
export async function film(id) {
  const response = await fetch(new URL(`../../film/${token}/${encodeURIComponent(id)}`, import.meta.url));
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

export function watch(id, root) {
  if (panels.has(root)) return;
  panels.add(root);
  send({ forget: id });
  requestAnimationFrame(survey);
}

setInterval(survey, 200);
