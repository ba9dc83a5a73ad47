// The page's one connection to its visitor's run. statelab/web/server/channel.py describes the messages.
import { mounted } from "../component.js";
import { announce } from "./banner.js";
import { hearOfLive } from "./connection.js";

const RETRY = 1000; // milliseconds
const LONGEST_SILENCE = 15_000;
const UNKNOWN_TAB = 4404;

// A panel that moves on the page stands in both places for a moment, so they are not kept by their ids.
/** @type {Set<import("../panels/panel.js").PanelElement>} */
const panels = new Set();
let socket;
let token;
let reopening;
let surveyed = "";
let commands = 0;
export let drawing = Promise.resolve(); // until the frames that have come are shown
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

// Higher for a panel that should be drawn sooner, and 0 for one that is out of view.
function standing(root) {
  const { top, bottom, left } = root.getBoundingClientRect();
  const isWholeFigure = root.style.height && top >= 0 && bottom <= innerHeight;
  const rank = root.matches(":hover") ? 3 : isWholeFigure ? 2 : 1;
  return { id: root.data.id, top, left, rank: bottom < 0 || top > innerHeight ? 0 : rank };
}

// Panels in a closed tab are not drawn. The server is told which others are in view, and which of those leads:
// the one pointed at, or else the first figure that shows whole.
function survey() {
  for (const root of [...panels].filter(({ isConnected }) => !isConnected)) {
    panels.delete(root);
    root.view?.discard?.();
  }
  const open = [...panels].filter((root) => root.offsetParent !== null).map(standing);
  open.sort((a, b) => b.rank - a.rank || a.top - b.top || a.left - b.left);
  const view = { visible: open.map(({ id }) => id), inView: open.filter(({ rank }) => rank).length };
  if (socket?.readyState !== WebSocket.OPEN || JSON.stringify(view) === surveyed) return;
  send(view);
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
  if (message.panels) drawing = drawing.then(() => show(message));
  else if (message.banner) announce(message.banner, () => send({ dismiss: true }));
  else {
    status = message.status;
    markStale();
    for (const component of mounted) component.hearStatus();
  }
}

async function show({ run, panels: drawn }) {
  for (const root of [...panels]) {
    const panel = drawn[root.data.id];
    if (!panel) continue;
    if (root.run !== run && !status?.tuned) root.zoom = {};
    root.run = run;
    await root.draw(panel).catch(reportError);
  }
  markStale();
  await painted();
  send({ drawn: true });
}

// Any end of the socket leads here again: a close, a refusal, or a silence longer than the server ever keeps.
function open() {
  if (socket) Object.assign(socket, { onmessage: null, onclose: null }).close();
  socket = new WebSocket(new URL(`../../live/${token}`, import.meta.url).href.replace(/^http/, "ws"));
  surveyed = "";
  socket.onopen = survey;
  socket.onmessage = receive;
  socket.onclose = ({ code }) => {
    hearOfLive(false, code === UNKNOWN_TAB);
    openIn(RETRY);
  };
  openIn(LONGEST_SILENCE);
}

function openIn(delay) {
  clearTimeout(reopening);
  reopening = setTimeout(() => {
    hearOfLive(false);
    open();
  }, delay);
}

export function connect(newToken) {
  if (newToken === token && socket.readyState <= WebSocket.OPEN) return;
  token = newToken;
  open();
}

async function ofPanel(what, id, query = "") {
  const response = await fetch(new URL(`../../${what}/${token}/${encodeURIComponent(id)}${query}`, import.meta.url));
  if (!response.ok) throw new Error(await response.text());
  return response;
}

// A panel's frames so far, each with a caption.
export const film = async (id) => (await ofPanel("film", id)).json();

export const figureFile = (id, query) => ofPanel("figure", id, `?${query}`);

// The server sends a panel only when it changes, or when it is asked for.
export const askFor = (root) => send({ forget: root.data.id });

export function watch(root) {
  if (panels.has(root)) return;
  panels.add(root);
  askFor(root);
  requestAnimationFrame(survey);
}

setInterval(survey, 200);
