// Entry point of a replay: one file that plays a run with no server. statelab/replay/ makes it.
import { Transport } from "../controls/transport.js";
import { element } from "../dom.js";
import { PanelElement } from "../panels/panel.js";
import { STILL } from "../panels/picture.js";
import * as playback from "./playback.js";

customElements.define("lab-panel", PanelElement);
customElements.define("lab-transport", Transport);

const recording = JSON.parse(document.getElementById("recording").textContent);

// A picture is JSON, gzipped and then spelled in Base64.
function unpacked(picture) {
  const bytes = Uint8Array.from(atob(picture), (letter) => letter.charCodeAt(0));
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("gzip"))).json();
}

/** @type {PanelElement[]} In the order of a frame's pictures. */
const panels = [];
const onShow = []; // the number of each one's picture

function panel({ id, height }) {
  const root = Object.assign(new PanelElement(), { className: "lab lab-panel" });
  root.dataset.panel = id;
  if (height) root.style.height = `${height}px`;
  panels.push(root);
  return root;
}

const column = ({ width, parts }) => element("div", { style: `flex-grow: ${width}` }, ...parts.map(panel));
const row = (columns) => element("div", { className: "lab-replay-row" }, ...columns.map(column));

async function draw({ pictures }) {
  const changed = [...panels.keys()].filter((at) => onShow[at] !== pictures[at]);
  const contents = await Promise.all(changed.map((at) => unpacked(recording.pictures[pictures[at]])));
  for (const [order, at] of changed.entries()) {
    await panels[at].draw(contents[order]);
    onShow[at] = pictures[at];
  }
}

const transport = Object.assign(new Transport({ batch: false }), { className: "lab lab-transport", data: {} });
transport.hearPage();
transport.classList.toggle("lab-still", recording.frames.length === 1);
document.body.classList.toggle("lab-framed", !document.fullscreenEnabled);
document.getElementById("player").replaceChildren(transport, ...recording.rows.map(row));
playback.begin(recording, draw, !STILL.matches);
