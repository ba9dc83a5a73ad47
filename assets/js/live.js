// The page's one connection to its visitor's run. statelab/web/channel.py describes the messages.
import { discard, draw } from "./panel.js";
import { plotly } from "./plot.js";

const panels = new Map();
let socket, token, visible = "", commands = 0;
export let status = null;

function send(message) {
  if (socket?.readyState === WebSocket.OPEN) socket.send(JSON.stringify(message));
}

export function command(name, value) {
  send({ command: name, value, id: ++commands });
}

// Only the panels in view are drawn, so a closed tab costs nothing.
function survey() {
  for (const [id, root] of panels) if (!root.isConnected) panels.delete(id), discard(root);
  const ids = [...panels].filter(([, root]) => root.offsetParent !== null).map(([id]) => id);
  if (ids.join() !== visible) send({ visible: ids });
  visible = ids.join();
}

function markStale() {
  for (const root of panels.values()) root.classList.toggle("lab-stale", root.run !== status?.run);
}

async function receive({ data }) {
  const message = JSON.parse(data);
  if ("status" in message) {
    status = message.status;
    if (status) setTimeout(plotly, 50); // loads while the server prepares the first frame
    markStale();
    dispatchEvent(new Event("lab-status"));
    return;
  }
  await Promise.allSettled(Object.entries(message.panels).map(async ([id, panel]) => {
    const root = panels.get(id);
    if (!root) return;
    if (root.run !== message.run) root.zoom = {};
    root.run = message.run;
    await draw(root, panel);
  }));
  markStale();
  requestAnimationFrame(() => send({ drawn: true }));
}

export function connect(newToken) {
  if (newToken === token) return;
  token = newToken;
  socket?.close();
  (function open() {
    if (token !== newToken) return;
    socket = new WebSocket(new URL(`live/${token}`, import.meta.url).href.replace(/^http/, "ws"));
    socket.onopen = () => { visible = ""; survey(); };
    socket.onmessage = receive;
    socket.onclose = () => setTimeout(open, 1000);
  })();
}

export function watch(id, root) {
  if (panels.get(id) === root) return;
  panels.set(id, root);
  send({ forget: id });
  survey();
}

setInterval(survey, 150);
