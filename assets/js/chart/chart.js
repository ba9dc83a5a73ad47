// A plot that is painted on a canvas, from the same description that Plotly would draw. It takes a tenth of the time.
import { Axis, drawAxes } from "./axes.js";
import { watchPointer } from "./pointer.js";
import { element, plain } from "../dom.js";
import { drawLegend } from "../panels/legend.js";
import { MARKS, drawShape } from "./marks.js";
import { isSliding } from "../controls/sliding.js";

const yName = (trace) => (trace.yaxis === "y2" ? "yaxis2" : "yaxis");

// What a screen reader says, with the names along the axes.
function described({ title, note, layout }) {
  const axes = [layout.xaxis, layout.yaxis].map((axis) => [axis.title.text, ...(axis.ticktext ?? [])].filter(Boolean).map(plain).join(", "));
  return [title, note, ...axes].filter(Boolean).join(". ");
}

export class Chart {
  constructor(root) {
    this.root = root;
    this.canvas = element("canvas", { role: "img" });
    this.pen = this.canvas.getContext("2d");
    this.captions = element("div", { className: "lab-captions" });
    root.body.append(this.canvas, this.captions);
    watchPointer(this);
    this.resizer = new ResizeObserver(([{ contentRect: { width, height } }]) => {
      this.size = { width, height };
      this.draw();
    });
    this.resizer.observe(root.body);
  }

  // The axes against which a trace is drawn, and the page's colours.
  view(trace = {}) {
    return { x: this.axes.xaxis, y: this.axes[yName(trace)], ...this.colours };
  }

  makeAxes({ data, layout }) {
    const names = ["xaxis", "yaxis", "yaxis2"].filter((name) => layout[name]);
    const reaches = data.map((trace) => MARKS[trace.type].reach(trace));
    return Object.fromEntries(names.map((name) => {
      const own = reaches.flatMap(([x, y], at) => (name === "xaxis" ? [x] : name === yName(data[at]) ? [y] : []));
      const guides = (layout.shapes ?? []).filter((shape) => `${shape.xref}axis` === name).map(({ x0 }) => x0);
      const values = [...own.flatMap((reach) => reach.values ?? []), ...guides];
      const axis = new Axis({ ...layout[name], ...this.root.zoom[name] }, { values, edges: own.flatMap((reach) => reach.edges ?? []) });
      if (isSliding() && this.axes?.[name] && !axis.spec.tickvals) axis.hold(this.axes[name].range);
      return [name, axis];
    }));
  }

  draw() {
    const { root, canvas, pen } = this, { data, layout } = root.panel;
    drawLegend(root);
    const { width, height } = (this.size ??= root.body.getBoundingClientRect());
    if (!(width && height)) return;
    const style = getComputedStyle(root), size = parseFloat(style.fontSize) * 0.82, font = style.fontFamily;
    this.colours = { ink: style.color, paper: style.getPropertyValue("--st-background-color") };
    this.axes = this.makeAxes(root.panel);

    const pixels = { width: Math.round(width * devicePixelRatio), height: Math.round(height * devicePixelRatio) };
    if (canvas.width === pixels.width && canvas.height === pixels.height) pen.reset();
    else Object.assign(canvas, pixels);
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.fillStyle = style.color;
    const { left, right, top, bottom } = (this.frame = drawAxes(pen, this.axes, { width, height, size, font, top: layout.annotations ? 1.7 * size : 8 }));

    pen.beginPath();
    pen.rect(left, top - 1, right - left + 1, bottom - top + 2);
    pen.clip();
    pen.font = `${size}px ${font}`;
    const shapes = (isBelow) => (layout.shapes ?? []).filter(({ layer }) => (layer === "below") === isBelow);
    for (const shape of shapes(true)) drawShape(pen, shape, this.view());
    for (const trace of data) MARKS[trace.type].draw(pen, trace, this.view(trace));
    for (const shape of shapes(false)) drawShape(pen, shape, this.view());
    this.letter();
    this.ondrawn();
  }

  // The words above the plot are markup that the server has escaped.
  letter() {
    const { panel } = this.root, annotations = panel.layout.annotations ?? [], description = described(panel);
    const html = annotations.toSorted((one, other) => one.x - other.x).map(({ text }) => `<span>${text}</span>`).join("");
    if (this.captions.html !== html) this.captions.innerHTML = this.captions.html = html;
    this.captions.style.paddingLeft = `${annotations.length > 1 ? this.frame.left : 0}px`;
    if (this.canvas.ariaLabel !== description) this.canvas.ariaLabel = this.canvas.textContent = description;
  }

  // The point that is nearest to a place on the canvas; of equally near ones, the one on top.
  find(place) {
    const found = this.root.panel.data.filter(({ hoverinfo }) => hoverinfo !== "skip")
      .map((trace) => ({ trace, ...MARKS[trace.type].find(trace, this.view(trace), place) }));
    return found.reduce((best, point) => (point.distance <= (best?.distance ?? Infinity) ? point : best), null);
  }
}
