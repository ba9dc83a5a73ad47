// A canvas plot's axes: their ranges, ticks and lettering, from an axis of a Plotly layout.
import { plain } from "../dom.js";

export const GRID = "#8882",
  EDGE = "#8886";
const PADDING = 0.06; // of a range that is taken from the data
const SUPERSCRIPTS = { "-": "⁻", ...[..."⁰¹²³⁴⁵⁶⁷⁸⁹"] };
const PLAIN = new Intl.NumberFormat("en", { maximumFractionDigits: 8, useGrouping: false });
const COMPACT = new Intl.NumberFormat("en", { maximumSignificantDigits: 6, notation: "compact" });

const widened = ([low, high], at) => [Math.min(low, at), Math.max(high, at)];
const ends = (numbers) => numbers.reduce(widened, [Infinity, -Infinity]);
const powerOfTen = (power) => (power ? `10${String(power).replace(/./g, (sign) => SUPERSCRIPTS[sign])}` : "1");

// As in Plotly, the range of a logarithmic axis is in powers of ten.
export class Axis {
  // `values` get room around them; `edges`, such as the foot of a bar, may lie on the frame.
  constructor(spec, { values, edges }) {
    this.spec = spec;
    this.title = plain(spec.title?.text ?? "");
    this.straight = spec.type === "log" ? Math.log10 : (value) => value;
    this.range = spec.range ?? this.around(values, spec.rangemode === "tozero" ? [0, ...edges] : edges);
  }

  around(values, edges) {
    const inner = ends(values.map(this.straight).filter(Number.isFinite));
    const outer = ends(edges);
    const [low, high] = [Math.min(inner[0], outer[0]), Math.max(inner[1], outer[1])];
    if (!(low < high)) return Number.isFinite(low) ? [low - 0.5, low + 0.5] : [0, 1];
    if (this.spec.type === "log") return [Math.floor(low), Math.ceil(high)]; // whole powers of ten, so there are ticks
    const room = PADDING * (high - low);
    const range = [outer[0] <= inner[0] ? low : low - room, outer[1] >= inner[1] ? high : high + room];
    return this.spec.autorange === "reversed" ? range.reverse() : range;
  }

  // Grow to hold an earlier range too, so that the picture does not jump.
  hold([from, to]) {
    if (from < to) this.range = [Math.min(from, this.range[0]), Math.max(to, this.range[1])];
  }

  place(from, to) {
    this.from = from;
    this.to = to;
  }

  pixel(value) {
    return this.at((this.straight(value) - this.range[0]) / (this.range[1] - this.range[0]));
  }

  at(share) {
    return this.from + share * (this.to - this.from);
  }

  // The way back from a pixel, in the units of the range.
  reading(pixel) {
    return this.range[0] + ((pixel - this.from) / (this.to - this.from)) * (this.range[1] - this.range[0]);
  }

  // [value, text] for about `count` round values, or for the named ones.
  ticks(count) {
    const { tickvals, ticktext, type, tickformat, dtick } = this.spec;
    const [low, high] = [Math.min(...this.range), Math.max(...this.range)];
    const isInRange = ([value]) => low <= value && value <= high;
    if (tickvals) return tickvals.map((value, at) => [value, plain(ticktext[at])]).filter(isInRange);
    const rough = (high - low) / Math.max(count, 2);
    const power = 10 ** Math.floor(Math.log10(rough));
    const round = power * [1, 2, 5, 10].find((times) => times * power >= rough);
    const step = type === "log" ? Math.ceil(rough) : (dtick ?? round);
    const first = Math.ceil(low / step - 1e-9);
    const length = Math.floor(high / step + 1e-9) - first + 1;
    return Array.from({ length }, (_, at) => (first + at) * step + 0).map((value) => {
      if (type === "log") return [10 ** value, powerOfTen(value)];
      if (tickformat?.endsWith("%")) return [value, `${PLAIN.format(100 * value)}%`];
      return [value, (Math.max(high, -low) >= 10_000 ? COMPACT : PLAIN).format(value).replace("K", "k")];
    });
  }
}

const widest = (pen, ticks) => Math.max(0, ...ticks.map(([, text]) => pen.measureText(text).width));

function shortened(pen, text, room) {
  let kept = text;
  while (kept.length > 1 && pen.measureText(kept).width > room) kept = `${kept.slice(0, -2)}…`;
  return kept;
}

// A straight line on whole pixels, so that it is sharp.
export function straightLine(pen, ...ends) {
  const [x0, y0, x1, y1] = ends.map((end) => Math.floor(end) + 0.5);
  pen.beginPath();
  pen.moveTo(x0, y0);
  pen.lineTo(x1, y1);
}

function rule(pen, colour, ...ends) {
  straightLine(pen, ...ends);
  pen.strokeStyle = colour;
  pen.stroke();
}

function write(pen, text, x, y, align, turn = 0) {
  pen.save();
  pen.translate(x, y);
  pen.rotate(turn);
  pen.textAlign = align;
  pen.fillText(text, 0, 0);
  pen.restore();
}

// Every so many ticks, so that their lettering, `size` pixels each, does not collide.
function thinned(axis, ticks, size) {
  if (ticks.length < 2) return ticks;
  const apart = Math.abs(axis.pixel(ticks.at(-1)[0]) - axis.pixel(ticks[0][0])) / (ticks.length - 1);
  return ticks.filter((_, at) => at % Math.ceil(size / apart) === 0);
}

// Leaves room for the lettering, places the axes in what remains, and draws them. Returns that frame.
export function drawAxes(pen, axes, { width, height, size, font, top }) {
  const { xaxis: x, yaxis: y, yaxis2: y2 } = axes;
  const sizeOf = (axis) => axis.spec.tickfont?.size ?? size;
  const lettering = (axis) => (pen.font = `${sizeOf(axis)}px ${font}`);
  const titled = (axis) => (axis.title ? 1.5 * size : 2);
  const sides = [y, y2].filter(Boolean).map((axis) => {
    const ticks = axis.ticks((height - 4 * size) / (2.4 * size));
    lettering(axis);
    const room = Math.min(Math.max(widest(pen, ticks), axis === y ? 2.2 * size : size), 0.4 * width);
    return { axis, ticks, room, margin: room + 6 + titled(axis) };
  });
  const left = sides[0].margin;
  const right = width - (sides[1]?.margin ?? 1.3 * size);
  const ticks = x.ticks((right - left) / (4 * size));
  lettering(x);
  const isTurned = Boolean(x.spec.tickvals) && widest(pen, ticks) + 4 > (right - left) / ticks.length;
  const foot = isTurned ? Math.min(widest(pen, ticks), 0.4 * height) : size;
  const bottom = height - foot - 7 - titled(x);

  pen.textBaseline = "middle";
  x.place(left, right);
  for (const [value, text] of isTurned ? thinned(x, ticks, 0.8 * sizeOf(x)) : ticks) {
    if (x.spec.showgrid !== false) rule(pen, GRID, x.pixel(value), top, x.pixel(value), bottom);
    if (isTurned) write(pen, shortened(pen, text, foot), x.pixel(value), bottom + 4, "right", -Math.PI / 2);
    else write(pen, text, x.pixel(value), bottom + 5 + size / 2, "center");
  }
  for (const { axis, ticks, room } of sides) {
    const [edge, beside, align] = axis === y ? [left, left - 5, "right"] : [right, right + 5, "left"];
    axis.place(bottom, top);
    lettering(axis);
    for (const [value, text] of thinned(axis, ticks, 0.8 * sizeOf(axis))) {
      if (axis.spec.showgrid !== false) rule(pen, GRID, left, axis.pixel(value), right, axis.pixel(value));
      write(pen, shortened(pen, text, room), beside, axis.pixel(value), align);
    }
    rule(pen, EDGE, edge, top, edge, bottom);
    pen.font = `${1.08 * size}px ${font}`;
    write(pen, axis.title, axis === y ? 0.7 * size : width - 0.7 * size, (top + bottom) / 2, "center", -Math.PI / 2);
  }
  rule(pen, EDGE, left, bottom, right, bottom);
  write(pen, shortened(pen, x.title, width - left), (left + right) / 2, height - 0.8 * size, "center");
  return { left, right, top, bottom };
}
