// What the pointer and the keys do on the editor's diagram.
import { RADIUS, drawSketch, places, shape } from "./diagram.js";
import { changeEdge, changeState, connect, edgeAt, nextOutput } from "./sketch.js";

const SLIP = 5; // how far a click may move before it is a drag
const DOUBLE_CLICK = 450; // milliseconds. The browser's own is not sent, since a click redraws what was clicked.

export function listen(svg, editor) {
  let held = null; // { grip, began, isDrag }
  let lastClick = null; // { state, time }
  const gripOf = ({ target }) => target.closest("g")?.grip;

  function pointOf({ clientX, clientY }) {
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(svg.getScreenCTM().inverse());
    return { x, y };
  }

  // -1 if there is none.
  function stateAt(point) {
    return places(editor.sketch).findIndex(({ x, y }) => Math.hypot(x - point.x, y - point.y) < RADIUS + 8);
  }

  function drag({ state, from }, point) {
    if (state !== undefined) return drawSketch(svg, { ...editor, sketch: changeState(editor.sketch, state, { place: point }) });
    const tail = places(editor.sketch)[from];
    svg.querySelector(".lab-pulled")?.remove();
    svg.append(shape("path", { class: "lab-pulled", d: `M${tail.x},${tail.y} L${point.x},${point.y}`, "marker-end": "url(#lab-arrowhead)" }));
  }

  function drop({ state, from, inputs }, point) {
    if (state !== undefined) return editor.edit(changeState(editor.sketch, state, { place: point }), state);
    const to = stateAt(point);
    if (to < 0) return editor.draw();
    editor.edit(inputs.reduce((sketch, input) => connect(sketch, from, input, to, editor.firstOutput), editor.sketch), from);
  }

  function clickState(state, time) {
    const isDouble = lastClick?.state === state && time - lastClick.time < DOUBLE_CLICK;
    lastClick = isDouble ? null : { state, time };
    editor.select(state, "name");
    if (!isDouble || editor.sketch.kind === "mealy") return;
    const output = nextOutput(editor.outputs, editor.sketch.states[state].output);
    editor.edit(changeState(editor.sketch, state, { output }), state, `state-${state}`);
  }

  function click({ state, from, inputs, isLine }, time) {
    if (state !== undefined) return clickState(state, time);
    const [input] = inputs, edge = edgeAt(editor.sketch, from, input);
    if (isLine || !edge || editor.sketch.kind !== "mealy") return editor.select(from, `to-${input}`);
    editor.edit(changeEdge(editor.sketch, from, input, { output: nextOutput(editor.outputs, edge.output) }), from);
  }

  svg.onpointerdown = (event) => {
    if (event.button || !gripOf(event)) return;
    held = { grip: gripOf(event), began: pointOf(event), isDrag: false };
    svg.setPointerCapture(event.pointerId);
  };
  svg.onpointermove = (event) => {
    if (!held) return;
    const point = pointOf(event);
    held.isDrag ||= Math.hypot(point.x - held.began.x, point.y - held.began.y) > SLIP;
    if (held.isDrag) drag(held.grip, point);
  };
  svg.onpointerup = (event) => {
    if (held?.isDrag) drop(held.grip, pointOf(event));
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
