// Plotly's traces and shapes on a canvas. Each kind of trace says how far it reaches, draws itself, and finds a point.
import { straightLine } from "./axes.js";

export const DASHES = {
  solid: [],
  dash: [6, 4],
  dot: [2, 3],
  dashdot: [7, 3, 2, 3],
  longdash: [11, 4],
  longdashdot: [11, 3, 2, 3],
};
const REACH = 20; // pixels within which the pointer finds a point
const BAR = 0.8; // of its row

const each = (value, at) => (Array.isArray(value) ? value[at] : value);
const known = (values) => values.filter((value) => value !== null);
const inked = (colour, { ink }) => (colour === "INK" ? ink : colour);

function stroke(pen, { color, dash = "solid", width = 2 }, view) {
  Object.assign(pen, { strokeStyle: inked(color, view), lineWidth: width, lineJoin: "round" });
  pen.setLineDash(DASHES[dash]);
  if (width) pen.stroke();
}

function diamond(pen, x, y, corner) {
  pen.moveTo(x, y - corner);
  pen.lineTo(x + corner, y);
  pen.lineTo(x, y + corner);
  pen.lineTo(x - corner, y);
  pen.closePath();
}

function marker(pen, { color, size = 6, symbol = "circle", line }, at, [x, y], view) {
  const radius = each(size, at) / 2;
  pen.beginPath();
  if (symbol.startsWith("circle")) pen.arc(x, y, radius, 0, 2 * Math.PI);
  else diamond(pen, x, y, 1.3 * radius);
  if (symbol.endsWith("open")) return stroke(pen, { color: each(color, at), width: line?.width ?? 1 }, view);
  pen.fillStyle = inked(each(color, at), view);
  pen.fill();
}

// Each point's pixels, or null where there is a gap.
const places = (trace, { x, y }) =>
  trace.y.map((value, at) => (value === null ? null : [x.pixel(trace.x[at]), y.pixel(value)]));

const scatter = {
  reach: (trace) => [{ values: trace.x }, { values: known(trace.y), edges: trace.fill === "tozeroy" ? [0] : [] }],

  draw(pen, trace, view) {
    const points = places(trace, view);
    pen.beginPath();
    for (const [at, point] of points.entries()) {
      if (point && points[at - 1]) pen.lineTo(...point);
      else if (point) pen.moveTo(...point);
    }
    pen.fillStyle = trace.fillcolor;
    if (trace.fill) pen.fill(); // a filled outline ends where it began, or on zero at both ends
    if (trace.mode.includes("lines")) stroke(pen, trace.line, view);
    for (const [at, point] of trace.mode.includes("markers") ? points.entries() : []) {
      if (point) marker(pen, trace.marker ?? { color: trace.line.color }, at, point, view);
    }
  },

  find(trace, view, [across, down]) {
    const away = (point) => (point ? Math.hypot(point[0] - across, point[1] - down) : Infinity);
    const distances = places(trace, view).map(away);
    const at = distances.reduce((best, distance, other) => (distance < distances[best] ? other : best), 0);
    if (!(distances[at] < REACH)) return null;
    const [x, y, text, customdata] = [trace.x, trace.y, trace.text, trace.customdata].map((list) => list?.[at]);
    return { distance: distances[at], x, y, text, customdata };
  },
};

// Only bars that lie on their side.
const bar = {
  reach: (trace) => [{ values: trace.x, edges: [0] }, { values: trace.y }],

  draw(pen, trace, { x, y }) {
    pen.fillStyle = trace.marker.color;
    for (const [at, row] of trace.y.entries()) {
      const top = y.pixel(row - BAR / 2);
      pen.fillRect(x.pixel(0), top, x.pixel(trace.x[at]) - x.pixel(0), y.pixel(row + BAR / 2) - top);
    }
  },

  find(trace, { y }, [, down]) {
    const at = trace.y.indexOf(Math.round(y.reading(down)));
    return at < 0 ? null : { distance: REACH, x: trace.x[at], y: trace.y[at] };
  },
};

const scratch = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
const palettes = new Map();

// A colour scale as 256 pixels.
function palette(scale) {
  const name = String(scale);
  if (!palettes.has(name)) {
    Object.assign(scratch.canvas, { width: 256, height: 1 });
    scratch.fillStyle = scratch.createLinearGradient(0, 0, 256, 0);
    for (const [at, colour] of scale) scratch.fillStyle.addColorStop(at, colour);
    scratch.fillRect(0, 0, 256, 1);
    palettes.set(name, new Uint32Array(scratch.getImageData(0, 0, 256, 1).data.buffer));
  }
  return palettes.get(name);
}

const grid = ({ z, x0 = 0, dx = 1, y0 = 0, dy = 1 }) => ({ x0, dx, y0, dy, columns: z[0].length, rows: z.length });

const heatmap = {
  reach(trace) {
    const { x0, dx, y0, dy, columns, rows } = grid(trace);
    return [{ edges: [x0 - dx / 2, x0 + (columns - 0.5) * dx] }, { edges: [y0 - dy / 2, y0 + (rows - 0.5) * dy] }];
  },

  // A pixel for each cell, stretched.
  draw(pen, trace, { x, y, ink }) {
    const { x0, dx, y0, dy, columns, rows } = grid(trace);
    const cells = trace.z.flat();
    const colours = palette(trace.colorscale);
    const { zmin, zmax = Math.max(...cells, zmin + 1) } = trace;
    const image = new ImageData(columns, rows);
    const pixels = new Uint32Array(image.data.buffer);
    pixels.set(cells.map((z) => (z === null ? 0 : colours[Math.round((255 * (z - zmin)) / (zmax - zmin))])));
    Object.assign(scratch.canvas, { width: columns, height: rows });
    scratch.putImageData(image, 0, 0);
    const [left, top] = [x.pixel(x0 - dx / 2), y.pixel(y0 - dy / 2)];
    pen.save();
    pen.transform(x.pixel(x0 + dx / 2) - left, 0, 0, y.pixel(y0 + dy / 2) - top, left, top);
    pen.imageSmoothingEnabled = false;
    pen.drawImage(scratch.canvas, 0, 0);
    pen.restore();
    if (!trace.texttemplate) return;
    Object.assign(pen, { textAlign: "center", fillStyle: ink });
    for (const [at, z] of cells.entries()) {
      pen.fillText(z, x.pixel(x0 + (at % columns) * dx), y.pixel(y0 + Math.floor(at / columns) * dy));
    }
  },

  find(trace, { x, y }, [across, down]) {
    const { x0, dx, y0, dy } = grid(trace);
    const [column, row] = [Math.round((x.reading(across) - x0) / dx), Math.round((y.reading(down) - y0) / dy)];
    const [z, text, customdata] = [trace.z, trace.text, trace.customdata].map((table) => table?.[row]?.[column]);
    if (typeof z !== "number") return null;
    return { distance: REACH / 3, x: x0 + column * dx, y: y0 + row * dy, z, text, customdata };
  },
};

export const MARKS = { scatter, bar, heatmap };

// A guide line or a band. A "domain" counts in shares of the frame.
export function drawShape(pen, shape, view) {
  const pixel = (axis, value) =>
    shape[`${axis}ref`].endsWith("domain") ? view[axis].at(value) : view[axis].pixel(value);
  const ends = [pixel("x", shape.x0), pixel("y", shape.y0), pixel("x", shape.x1), pixel("y", shape.y1)];
  const [x0, y0, x1, y1] = ends.map((end) => Math.floor(end) + 0.5);
  pen.fillStyle = shape.fillcolor;
  if (shape.type === "rect") return pen.fillRect(x0, y0, x1 - x0, y1 - y0);
  straightLine(pen, x0, y0, x1, y1);
  stroke(pen, shape.line, view);
}
