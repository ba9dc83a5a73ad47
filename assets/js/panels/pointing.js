// Pointing and clicking inside panels. The listeners are the document's, since every frame replaces a panel's content.
import { dataAt, element, pointIn, setText } from "../dom.js";

const [sheet, stateSheet] = [0, 1].map(() => document.head.appendChild(element("style")));

// Pointing at a timestep lights its column, its state and the edge that it takes, in every panel.
// `path` has the number of the state at each timestep, from the first.
export function lightTimestep(timestep, path = []) {
  const [state, next] = [path[timestep - 1], path[timestep]].map(Number);
  const parts = [
    `[data-timestep="${+timestep}"]`,
    `.state-${state}`,
    `.edge-${state}-${next}`,
    `[data-glide="label-${state}-${next}"]`,
  ];
  setText(stateSheet, timestep === undefined ? "" : `.lab :is(${parts}) { --lit: 1; }`);
}

// Scrolls a long tape sideways, until that timestep's column is in view.
export function windTape(timestep) {
  const cell = document.querySelector(`[data-panel$="-tape"] [data-timestep="${+timestep}"]`);
  if (!cell) return;
  const scroller = cell.closest(".lab-scroll");
  const [column, heading, room] = [cell, scroller.querySelector("th"), scroller].map((n) => n.getBoundingClientRect());
  scroller.scrollLeft += Math.max(column.right - room.right, 0) + Math.min(column.left - heading.right, 0);
}

// Only a panel with a path follows the same example as the others. A canvas knows its own columns.
function lightCell(event) {
  if (event.target instanceof HTMLCanvasElement) return;
  const path = event.target.closest?.(".lab-panel")?.panel?.path;
  lightTimestep(path && dataAt(event, "timestep"), path);
}

// Whatever has the class clause-N lights up while something with data-clause="N" is pointed at.
function lightClause(event) {
  const clause = dataAt(event, "clause");
  setText(sheet, clause === undefined ? "" : `.lab .clause-${+clause} { --lit: 1; }`);
}

// data-plane holds the ranges of x and y, and the side of their square in the picture's own units.
function pickPlace(event) {
  const svg = event.target.closest?.("[data-plane]");
  if (!svg || event.button || svg.closest(".lab-zoomed")) return;
  const [left, right, bottom, top, side] = svg.dataset.plane.split(" ").map(Number);
  const { x, y } = pointIn(svg, event);
  if (Math.min(x, y) < 0 || Math.max(x, y) > side) return;
  svg.closest(".lab-panel").clicks.add([left + ((right - left) * x) / side, top - ((top - bottom) * y) / side]);
}

document.addEventListener("pointerover", lightClause);
document.addEventListener("focusin", lightClause);
document.addEventListener("pointerover", lightCell);
document.addEventListener("focusin", lightCell);
document.addEventListener("pointerdown", pickPlace);
