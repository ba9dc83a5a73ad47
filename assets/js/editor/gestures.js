// What the pointer and the keys do on the editor's diagram.
import { pointIn } from "../dom.js";
import { drawSketch, grips, places, pointed, RADIUS } from "./diagram.js";
import { changeEdge, changeState, connect, edgeAt, nextOutput } from "./sketch.js";

const SLIP = 5; // how far a click may move before it is a drag
const DOUBLE_CLICK = 450; // milliseconds. The browser's own is not sent, since a click redraws what was clicked.

/** @param {import("./editor.js").Editor} editor */
export function listen(svg, editor) {
  let held = null; // { grip, began, isDrag }
  let lastClick = null; // { state, time }
  const gripOf = ({ target }) => grips.get(target.closest("g"));

  // -1 if there is none.
  function stateAt(point) {
    return places(editor.sketch).findIndex(({ x, y }) => Math.hypot(x - point.x, y - point.y) < RADIUS + 8);
  }

  const moved = (state, place) => changeState(editor.sketch, state, { place });

  function drag({ state, from }, point) {
    if (state !== undefined) return drawSketch(svg, { ...editor, sketch: moved(state, point) });
    const tail = places(editor.sketch)[from];
    svg.querySelector(".lab-pulled")?.remove();
    svg.append(pointed(`M${tail.x},${tail.y} L${point.x},${point.y}`, "lab-pulled"));
  }

  function drop({ state, from, inputs }, point) {
    if (state !== undefined) return editor.edit(moved(state, point), state);
    const to = stateAt(point);
    if (to < 0) return editor.draw();
    const redirect = (sketch, input) => connect(sketch, from, input, to, editor.firstOutput);
    editor.edit(inputs.reduce(redirect, editor.sketch), from);
  }

  function clickState(state, time) {
    const isDouble = lastClick?.state === state && time - lastClick.time < DOUBLE_CLICK;
    lastClick = isDouble ? null : { state, time };
    editor.select(state, "name");
    if (!isDouble || !editor.sketch.kind.outputsOnStates) return;
    const output = nextOutput(editor.outputs, editor.sketch.states[state].output);
    editor.edit(changeState(editor.sketch, state, { output }), state, `state-${state}`);
  }

  function click({ state, from, inputs, isLine }, time) {
    if (state !== undefined) return clickState(state, time);
    const [input] = inputs;
    const edge = edgeAt(editor.sketch, from, input);
    if (isLine || !edge || editor.sketch.kind.outputsOnStates) return editor.select(from, `to-${input}`);
    editor.edit(changeEdge(editor.sketch, from, input, { output: nextOutput(editor.outputs, edge.output) }), from);
  }

  svg.onpointerdown = (event) => {
    if (event.button || !gripOf(event)) return;
    held = { grip: gripOf(event), began: pointIn(svg, event), isDrag: false };
    svg.setPointerCapture(event.pointerId);
  };
  // Not every browser heeds `touch-action` inside a picture, and the page would scroll under the finger.
  svg.addEventListener("touchmove", (event) => held && event.preventDefault(), { passive: false });
  svg.onpointermove = (event) => {
    if (!held) return;
    const point = pointIn(svg, event);
    held.isDrag ||= Math.hypot(point.x - held.began.x, point.y - held.began.y) > SLIP;
    if (held.isDrag) drag(held.grip, point);
  };
  svg.onpointerup = (event) => {
    if (held?.isDrag) drop(held.grip, pointIn(svg, event));
    else if (held) click(held.grip, event.timeStamp);
    held = null;
  };
  svg.onpointercancel = () => {
    held = null;
    editor.draw();
  };
  svg.onkeydown = (event) => {
    const state = gripOf(event)?.state;
    if (state === undefined || !["Enter", " ", "Delete"].includes(event.key)) return;
    event.preventDefault();
    if (event.key === "Delete") editor.removeState(state);
    else editor.select(state, "name");
  };
}
