// A plot that is painted on a canvas, from the same description that Plotly would draw. It takes a tenth of the time.
// tests/scripts/canvas_subset.py states how much of Plotly's language it knows.

import { isSliding } from "../controls/sliding.js";
import { element, plain, theme } from "../dom.js";
import { Legend } from "../panels/legend.js";
import { Axis, drawAxes } from "./axes.js";
import { drawLabels, layOut } from "./labels.js";
import { drawShape, MARKS } from "./marks.js";
import { watchPointer } from "./pointer.js";

const yName = (trace) => (trace.yaxis === "y2" ? "yaxis2" : "yaxis");

// The annotations that stand above the frame.
const headings = ({ annotations = [] }) => annotations.filter(({ yref }) => yref === "y domain");

// What a screen reader says, with the names along the axes and on the points.
function described({ title, note, layout }) {
  const names = (axis) => [axis.title.text, ...(axis.ticktext ?? [])].filter(Boolean).map(plain).join(", ");
  const points = (layout.annotations ?? []).filter(({ showarrow }) => showarrow).map(({ text }) => plain(text));
  return [title, note, names(layout.xaxis), names(layout.yaxis), points.join(", ")].filter(Boolean).join(". ");
}

export class Chart {
  canvas = element("canvas", { role: "img" });
  pen = this.canvas.getContext("2d");
  captions = element("div", { className: "lab-captions" });
  legend = new Legend();
  labels = [];

  /** @param {import("../panels/panel.js").PanelElement} root */
  constructor(root) {
    this.root = root;
    root.body.append(this.canvas, this.captions);
    this.pointAgain = watchPointer(this);
    this.resizer = new ResizeObserver(([{ contentRect }]) => {
      this.size = contentRect;
      this.draw();
    });
    this.resizer.observe(root.body);
  }

  // The axes against which a trace is drawn, and the page's colours.
  view(trace = {}) {
    return { x: this.axes.xaxis, y: this.axes[yName(trace)], ...this.theme };
  }

  makeAxis(name) {
    const { data, layout } = this.root.panel;
    const traces = data.filter((trace) => name === "xaxis" || name === yName(trace));
    const reaches = traces.map((trace) => MARKS[trace.type].reach(trace)[name === "xaxis" ? 0 : 1]);
    const guides = (layout.shapes ?? []).filter((shape) => `${shape.xref}axis` === name).map(({ x0 }) => x0);
    const values = [...reaches.flatMap((reach) => reach.values ?? []), ...guides];
    const edges = reaches.flatMap((reach) => reach.edges ?? []);
    const axis = new Axis({ ...layout[name], ...this.root.zoom[name] }, { values, edges });
    if (isSliding() && this.axes?.[name] && !axis.spec.tickvals) axis.hold(this.axes[name].range);
    return axis;
  }

  draw() {
    const { root, canvas, pen } = this;
    const { data, layout } = root.panel;
    this.legend.draw(data);
    this.size ??= root.body.getBoundingClientRect();
    const { width, height } = this.size;
    if (!(width && height)) return;
    this.theme = theme(root);
    const { ink, font, size } = this.theme;
    const names = ["xaxis", "yaxis", "yaxis2"].filter((name) => layout[name]);
    this.axes = Object.fromEntries(names.map((name) => [name, this.makeAxis(name)]));

    const pixels = { width: Math.round(width * devicePixelRatio), height: Math.round(height * devicePixelRatio) };
    if (canvas.width === pixels.width && canvas.height === pixels.height) pen.reset();
    else Object.assign(canvas, pixels);
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.fillStyle = ink;
    this.frame = drawAxes(pen, this.axes, { width, height, size, font, top: headings(layout).length ? 1.7 * size : 8 });
    const { left, right, top, bottom } = this.frame;

    pen.beginPath();
    pen.rect(left, top - 1, right - left + 1, bottom - top + 2);
    pen.clip();
    pen.font = `${size}px ${font}`;
    const shapes = (isBelow) => (layout.shapes ?? []).filter(({ layer }) => (layer === "below") === isBelow);
    for (const shape of shapes(true)) drawShape(pen, shape, this.view());
    for (const trace of data) MARKS[trace.type].draw(pen, trace, this.view(trace));
    for (const shape of shapes(false)) drawShape(pen, shape, this.view());
    this.labels = layOut(pen, root.panel, this.view(), this.frame);
    drawLabels(pen, this.labels, this.view());
    this.letter();
    this.pointAgain();
  }

  discard() {
    this.resizer.disconnect();
  }

  // The words above the plot are markup that the server has escaped.
  letter() {
    const { panel } = this.root;
    const annotations = headings(panel.layout);
    const description = described(panel);
    const inOrder = annotations.toSorted((one, other) => one.x - other.x);
    const html = inOrder.map(({ text }) => `<span>${text}</span>`).join("");
    if (this.captioned !== html) this.captions.innerHTML = html;
    this.captioned = html;
    this.captions.style.paddingLeft = `${annotations.length > 1 ? this.frame.left : 0}px`;
    if (this.canvas.ariaLabel !== description) this.canvas.ariaLabel = this.canvas.textContent = description;
  }

  // The point that is nearest to a place on the canvas; of equally near ones, the one on top.
  find(place) {
    const found = this.root.panel.data
      .filter(({ hoverinfo }) => hoverinfo !== "skip")
      .map((trace) => ({ trace, ...MARKS[trace.type].find(trace, this.view(trace), place) }));
    return found.reduce((best, point) => (point.distance <= (best?.distance ?? Infinity) ? point : best), null);
  }
}
