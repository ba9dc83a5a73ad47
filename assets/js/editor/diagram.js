// The picture of a sketch. Whatever can be dragged is in `grips`, with { state }, or { from, inputs } for edges.
import { shape } from "../dom.js";
import { ACCEPT, edgeAt } from "./sketch.js";

export const RADIUS = 26;
export const PHONE = matchMedia("(max-width: 640px)");
// The least that is shown, the height of a label, and the distance between two. On a phone a label takes a finger.
const ON_A_DESK = { width: 640, height: 330, label: 20, line: 22, narrowest: 0 };
const ON_A_PHONE = { width: 330, height: 280, label: 34, line: 37, narrowest: 44 };
const sizes = () => (PHONE.matches ? ON_A_PHONE : ON_A_DESK);
const BUSY = 24; // edges beyond which only the selected state's are labelled

export const grips = new WeakMap();

function gripped(node, grip) {
  grips.set(node, grip);
  return node;
}

const shortened = (text, longest) => (text.length > longest ? `${text.slice(0, longest - 1)}…` : text);

// Half the ring's width and height. On a phone it grows downwards only, so that the picture need not shrink.
function ring(count) {
  if (count === 1) return [0, 0];
  if (PHONE.matches) return [count === 2 ? 100 : 120, Math.max(130, 36 * count)];
  const growth = Math.max(1, Math.sqrt(count / 4));
  return [count === 2 ? 130 : 255 * growth, 90 * growth];
}

// States lie on a ring, the start at its left, until they are moved.
export function places({ states }) {
  const [across, down] = ring(states.length);
  return states.map(({ place }, number) => {
    const angle = (2 * Math.PI * number) / states.length;
    return place ?? { x: -across * Math.cos(angle), y: -down * Math.sin(angle) };
  });
}

// Loops point away from the middle: -1 is up, and 1 is down.
const outward = ({ y }) => (y > 1 ? 1 : -1);

function towards(from, to, distance) {
  const share = distance / (Math.hypot(to.x - from.x, to.y - from.y) || 1);
  return { x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share };
}

// An arrow's path, and where the first of its labels goes. Each further label is `step` lower.
function bow(from, to) {
  const middle = { x: (from.x + to.x) / 2, y: (from.y + to.y) / 2 };
  const toTheLeft = { x: middle.x + to.y - from.y, y: middle.y - to.x + from.x };
  const bend = towards(middle, toTheLeft, 52);
  const tail = towards(from, bend, RADIUS);
  const head = towards(to, bend, RADIUS + 2);
  return {
    path: `M${tail.x},${tail.y} Q${bend.x},${bend.y} ${head.x},${head.y}`,
    label: towards(middle, bend, 30),
    step: bend.y < middle.y ? -sizes().line : sizes().line,
  };
}

function loop({ x, y }) {
  const side = outward({ y });
  const near = y + side * (RADIUS - 2);
  const far = y + side * (RADIUS + 42);
  return {
    path: `M${x - 12},${near} C${x - 38},${far} ${x + 38},${far} ${x + 13},${near + side}`,
    label: { x, y: y + side * (RADIUS + 28 + sizes().label / 2) },
    step: side * sizes().line,
  };
}

const labelWidth = (text) => Math.max(14 + 8.4 * text.length, sizes().narrowest);

function label(text, { x, y }, grip, look) {
  const width = labelWidth(text);
  const height = sizes().label;
  const box = shape("rect", { x: x - width / 2, y: y - height / 2, width, height, rx: 10 });
  const node = shape("g", { class: `lab-label ${look}`, "data-from": grip.from, "data-input": grip.inputs[0] }, box);
  node.append(shape("text", { x, y }, text));
  if (look === "lab-locked") node.append(padlock(x + width / 2 + 2, y));
  return gripped(node, grip);
}

function padlock(x, y) {
  return shape("path", { class: "lab-padlock", d: `M${x},${y - 1} h10 v7 h-10 z m2,0 v-3 a3,3 0 0 1 6,0 v3` });
}

export const pointed = (d, look = "") => shape("path", { d, class: look, "marker-end": "url(#lab-arrowhead)" });

// All the edges from one state to another, as one arrow and its labels.
function arrow(edges, at, isLabelled, sketch) {
  const { from, to } = edges[0];
  const { path, label: first, step } = from === to ? loop(at[from]) : bow(at[from], at[to]);
  const line = shape("g", { class: isLabelled ? "lab-arrow" : "lab-arrow lab-faint" });
  line.append(shape("path", { d: path, class: "lab-reach" }), pointed(path));
  grips.set(line, { from, inputs: edges.map(({ input }) => input), isLine: true });
  const labels = edges.map(({ input, output, locked }, row) => {
    const written = sketch.kind.outputsOnStates ? "" : `/${shortened(output ?? "?", 12)}`;
    const place = { x: first.x, y: first.y + row * step };
    return label(shortened(input, 12) + written, place, { from, inputs: [input] }, locked ? "lab-locked" : "");
  });
  return { line, labels: isLabelled ? labels : [] };
}

// A dashed label for each input that leads nowhere yet, in rows on the side away from the loops.
function looseEnds(sketch, from, place, inputs) {
  const missing = inputs.filter((input) => !edgeAt(sketch, from, input));
  const texts = missing.map((input) => `${shortened(input, 12)} →`);
  const width = Math.max(...texts.map(labelWidth)) + 4;
  const perRow = Math.min(missing.length, 3);
  return missing.map((input, number) => {
    const x = place.x + ((number % perRow) - (perRow - 1) / 2) * width;
    const y = place.y - outward(place) * (RADIUS + 6 + sizes().label / 2 + Math.floor(number / perRow) * sizes().line);
    return label(texts[number], { x, y }, { from, inputs: [input] }, "lab-loose");
  });
}

function circle({ name, output }, number, { x, y }, { sketch: { kind }, selected, data }) {
  const node = shape("g", {
    class: "lab-node",
    tabindex: 0,
    role: "button",
    "aria-label": `State ${name}`,
    "aria-pressed": number === selected,
    "data-focus": `state-${number}`,
  });
  const round = (r, look) => shape("circle", { cx: x, cy: y, r, ...look });
  node.append(round(RADIUS, { fill: data.colours[number] }));
  if (kind.accepts && output === ACCEPT) node.append(round(RADIUS - 4, { fill: "none", class: "lab-accepting" }));
  const lines = kind.outputsOnStates && !kind.accepts ? [name, output ?? "?"] : [name];
  for (const [row, text] of lines.entries()) {
    const size = text.length > 7 ? 10 : text.length > 5 ? 13 : 15;
    const down = 16 * row - 8 * (lines.length - 1);
    node.append(shape("text", { x, y: y + down, "font-size": size }, shortened(text, 9)));
  }
  return gripped(node, { state: number });
}

export function drawSketch(svg, view) {
  const { sketch, selected, inputs } = view;
  const at = places(sketch);
  const isBusy = sketch.states.length * inputs.length > BUSY;
  const isShownInFull = (state) => !isBusy || state === selected;
  const parallel = Map.groupBy(sketch.edges, ({ from, to }) => `${from} ${to}`);
  const arrows = [...parallel.values()].map((edges) => arrow(edges, at, isShownInFull(edges[0].from), sketch));
  const head = { viewBox: "0 0 10 10", refX: 9, refY: 5, markerWidth: 7, markerHeight: 7, orient: "auto" };
  svg.replaceChildren(
    shape("marker", { id: "lab-arrowhead", ...head }, shape("path", { d: "M0,0 L10,5 L0,10 z", fill: "currentColor" })),
    pointed(`M${at[0].x - RADIUS - 30},${at[0].y} h28`, "lab-entry"),
    ...arrows.map(({ line }) => line),
    ...sketch.states.map((state, number) => circle(state, number, at[number], view)),
    ...arrows.flatMap(({ labels }) => labels),
    ...at.flatMap((place, number) => (isShownInFull(number) ? looseEnds(sketch, number, place, inputs) : [])),
  );
}

// Shows all that is drawn, and never enlarges a small machine much.
export function fit(svg) {
  const { x, y, width, height } = svg.getBBox();
  const margin = 8;
  const left = Math.min(x - margin, -sizes().width / 2);
  const right = Math.max(x + width + margin, sizes().width / 2);
  const top = Math.min(y - margin, -sizes().height / 2);
  const bottom = Math.max(y + height + margin, sizes().height / 2);
  svg.setAttribute("viewBox", `${left} ${top} ${right - left} ${bottom - top}`);
}
