// Pointing and clicking inside panels. The listeners are the document's, since every frame replaces a panel's content.
import { dataAt, element, pointIn, setText } from "../dom.js";

const [sheet, stateSheet] = [0, 1].map(() => document.head.appendChild(element("style")));

// Pointing at a timestep lights its state, and the edge it takes, in every other panel.
export function lightStates([state, next]) {
  setText(stateSheet, state === undefined ? "" : `.lab .state-${+state}, .lab .edge-${+state}-${+next} { --lit: 1; }`);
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
document.addEventListener("pointerdown", pickPlace);
