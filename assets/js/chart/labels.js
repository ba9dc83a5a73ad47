// Words that stand on a canvas plot. Each name is put beside its point, where it covers no other.
import { plain } from "../dom.js";

const BESIDE = 6; // pixels from a point to its name
const GAPS = [BESIDE, 16, 28, 42, 58, 76]; // the further ones need a line
const AREA = 8000; // square pixels of the frame for each name
const FEWEST = 12;
const SAME_POINT = 1e-6; // a trace's numbers arrive rounded
// Right or left of the point, and further from the frame's middle line (1) or nearer to it (-1).
const DIRECTIONS = [0, 1, -1].flatMap((outward) => (outward ? [1, -1, 0] : [1, -1]).map((side) => [side, outward]));

const overlap = (one, other) =>
  one.left < other.right && other.left < one.right && one.top < other.bottom && other.top < one.bottom;
const inside = (box, frame) =>
  frame.left <= box.left && box.right <= frame.right && frame.top <= box.top && box.bottom <= frame.bottom;
const around = (x, y, width, height) => ({
  left: x - width / 2,
  right: x + width / 2,
  top: y - height / 2,
  bottom: y + height / 2,
});
const middle = ({ left, right, top, bottom }) => [(left + right) / 2, (top + bottom) / 2];
const dot = ({ x, y }) => around(x, y, BESIDE, BESIDE);

function* boxesFor({ x, y, width, height, isSpare }, frame) {
  const away = y < middle(frame)[1] ? -1 : 1;
  for (const gap of isSpare ? [BESIDE] : GAPS) {
    for (const [side, outward] of DIRECTIONS) {
      const across = side * (width / 2 + (outward ? gap / 2 : gap));
      const down = away * outward * (height / 2 + gap - BESIDE / 3);
      yield { ...around(x + across, y + down, width, height), hasLine: gap > BESIDE };
    }
  }
}

// The part of the frame that a point is in, where guide lines at `xs` and `ys` cut the frame up.
const partWith = ({ x, y }, frame, { xs = [], ys = [] }) => ({
  left: Math.max(frame.left, ...xs.filter((at) => at < x)),
  right: Math.min(frame.right, ...xs.filter((at) => at >= x)),
  top: Math.max(frame.top, ...ys.filter((at) => at < y)),
  bottom: Math.min(frame.bottom, ...ys.filter((at) => at >= y)),
});

// The names that find room, in their order, each with its `box`. A spare one must stand right beside its point.
// None crosses a guide line, since the other side means something else.
export function place(names, frame, obstacles = [], guides = {}) {
  const most = Math.max(FEWEST, ((frame.right - frame.left) * (frame.bottom - frame.top)) / AREA);
  const inView = names.filter(({ x, y }) => inside(around(x, y, 0, 0), frame));
  const taken = [...obstacles, ...inView.slice(0, most).map(dot)];
  const placed = [];
  for (const name of inView) {
    if (placed.length >= most) break;
    const part = partWith(name, frame, guides);
    for (const box of boxesFor(name, frame)) {
      if (!inside(box, part) || taken.some((other) => overlap(box, other))) continue;
      placed.push({ ...name, box });
      taken.push(box, dot(name));
      break;
    }
  }
  return placed;
}

const spares = ({ x, y, text }) => text.map((text, at) => ({ x: x[at], y: y[at], text, at, isSpare: true }));

// The points that annotations name, and then those of the traces that are marked "named", which take turns.
function wanted({ data, layout }) {
  const named = (layout.annotations ?? []).filter(({ showarrow }) => showarrow);
  const isNew = (spare) => !named.some(({ x, y }) => Math.hypot(x - spare.x, y - spare.y) < SAME_POINT);
  const others = data.filter(({ meta }) => meta === "named").flatMap(spares);
  return [...named, ...others.filter(isNew).sort((one, other) => one.at - other.at)];
}

const fontOf = ({ text }, { size, font }) => `${text.startsWith("<b>") ? "bold " : ""}${size}px ${font}`;

// Everything that is written inside the frame, in pixels: the signs on either side of a line, and the points' names.
export function layOut(pen, panel, view, frame) {
  const measured = (words) => {
    pen.font = fontOf(words, view);
    return { ...words, width: pen.measureText(plain(words.text)).width + 4, height: 1.2 * view.size };
  };
  const signs = (panel.layout.annotations ?? [])
    .filter(({ showarrow, yref }) => !showarrow && yref === "y")
    .map(measured)
    .map(({ text, x, y, yanchor, width, height }) => {
      const down = (yanchor === "top" ? 1 : -1) * (height / 2 + 2);
      return { text, box: around(view.x.at(x) - width / 2 - 2, view.y.pixel(y) + down, width, height) };
    })
    .filter(({ box }) => inside(box, frame));
  const names = wanted(panel).map((name) => measured({ ...name, x: view.x.pixel(name.x), y: view.y.pixel(name.y) }));
  const obstacles = signs.map(({ box }) => box);
  const lines = (panel.layout.shapes ?? []).filter(({ type }) => type === "line");
  const xs = lines.filter(({ xref }) => xref === "x").map(({ x0 }) => view.x.pixel(x0));
  const ys = lines.filter(({ yref }) => yref === "y").map(({ y0 }) => view.y.pixel(y0));
  return [...signs, ...place(names, frame, obstacles, { xs, ys })];
}

const clamped = (value, low, high) => Math.min(Math.max(value, low), high);

export function drawLabels(pen, labels, view) {
  pen.setLineDash([]);
  for (const { x, y, box, arrowcolor } of labels.filter(({ box }) => box.hasLine)) {
    Object.assign(pen, { strokeStyle: arrowcolor, lineWidth: 1 });
    pen.beginPath();
    pen.moveTo(x, y);
    pen.lineTo(clamped(x, box.left, box.right), clamped(y, box.top, box.bottom));
    pen.stroke();
  }
  Object.assign(pen, { textAlign: "center", fillStyle: view.ink, strokeStyle: view.paper, lineWidth: 4 });
  pen.lineJoin = "round";
  for (const label of labels) {
    pen.font = fontOf(label, view);
    pen.strokeText(plain(label.text), ...middle(label.box));
    pen.fillText(plain(label.text), ...middle(label.box));
  }
}
