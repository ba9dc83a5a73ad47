// Pointing and clicking inside panels. The listeners are the document's, since every frame replaces a panel's content.
import { element } from "../dom.js";

const [sheet, stateSheet] = [0, 1].map(() => document.head.appendChild(element("style")));

// Pointing at a timestep lights its state, and the edge it takes, in every other panel.
export function lightStates([state, next]) {
  const rule = state === undefined ? "" : `.lab .state-${+state}, .lab .edge-${+state}-${+next} { --lit: 1; }`;
  if (stateSheet.textContent !== rule) stateSheet.textContent = rule;
}

// Whatever has the class clause-N lights up while something with data-clause="N" is pointed at.
function lightClause({ target }) {
  const clause = target.closest?.("[data-clause]")?.dataset.clause;
  const rule = clause === undefined ? "" : `.lab .clause-${+clause} { --lit: 1; }`;
  if (sheet.textContent !== rule) sheet.textContent = rule;
}

// data-plane holds the ranges of x and y, and the side of their square in the picture's own units.
function pickPlace({ target, button, clientX, clientY }) {
  const svg = target.closest?.("[data-plane]");
  if (!svg || button || svg.closest(".lab-zoomed")) return;
  const [left, right, bottom, top, side] = svg.dataset.plane.split(" ").map(Number);
  const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(svg.getScreenCTM().inverse());
  if (Math.min(x, y) < 0 || Math.max(x, y) > side) return;
  svg.closest(".lab-panel").clicks?.add([left + ((right - left) * x) / side, top - ((top - bottom) * y) / side]);
}

document.addEventListener("pointerover", lightClause);
document.addEventListener("focusin", lightClause);
document.addEventListener("pointerdown", pickPlace);
