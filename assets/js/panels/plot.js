// Plotly figures that update in place, and keep the visitor's zoom while their own ranges move.
// Plotly also makes the GIFs of plots that the page paints on a canvas.
import { EDGE, GRID } from "../chart/axes.js";
import { theme } from "../dom.js";
import { Legend } from "./legend.js";

const CONFIG = { displayModeBar: false, doubleClick: "autosize", showTips: false };

export const loadPlotly = () => import("../vendor/plotly.js");

// A copy for Plotly to keep, with the page's text colour wherever the figure asks for INK.
function inked(value, ink, key = "") {
  if (key === "color" && value === "INK") return ink;
  if (Array.isArray(value)) return value.map((item) => inked(item, ink));
  if (value?.constructor !== Object) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, inked(item, ink, key)]));
}

function themed(root, panel = root.panel, ink = theme(root).ink) {
  const { font, size } = theme(root);
  const { data, layout } = inked(panel, ink);
  // Only root.zoom outlives a redraw. With a uirevision, Plotly would also keep the ranges that it chose itself.
  for (const [name, axis] of Object.entries(layout)) {
    if (/^[xy]axis/.test(name))
      Object.assign(axis, { gridcolor: GRID, linecolor: EDGE, uirevision: "" }, root.zoom[name]);
  }
  const defaults = {
    font: { color: ink, family: font, size },
    paper_bgcolor: "#0000",
    plot_bgcolor: "#0000",
    margin: { t: layout.annotations ? 1.9 * size : 8, r: 14, b: 3.4 * size, l: 4.6 * size },
    hovermode: "closest",
    uirevision: "kept",
    width: root.body.clientWidth,
    height: root.body.clientHeight,
  };
  const legend = { orientation: "h", x: 0, y: 1, yanchor: "bottom", ...layout.legend };
  return { data, layout: { ...defaults, ...layout, legend } };
}

// Another moment of the same figure, in black for white paper.
export async function plotStill(root, panel, size) {
  await loadPlotly();
  return Plotly.toImage(themed(root, panel, "black"), { format: "svg", ...size });
}

export class Plot {
  legend = new Legend();
  isHeld = false; // a redraw in the middle of a drag would cancel it
  isBehind = false;

  /** @param {import("./panel.js").PanelElement} root */
  constructor(root) {
    this.root = root;
    /** @type {any} Plotly gives it `on` and `layout`. */
    this.plot = root.body;
  }

  listen() {
    const { root, plot } = this;
    plot.on("plotly_relayout", (change) => {
      for (const key of Object.keys(change)) {
        const [name, property] = key.split(".");
        if (property === "autorange") delete root.zoom[name];
        else if (property?.startsWith("range"))
          root.zoom[name] = { range: [...plot.layout[name].range], autorange: false };
      }
    });
    plot.on("plotly_click", ({ points: [point] }) => point.data.meta === "pick" && root.pick(point.customdata));
    plot.onpointerdown = () => {
      this.isHeld = true;
      addEventListener("pointerup", () => setTimeout(() => this.release(), 50), { once: true });
    };
    this.resizer = new ResizeObserver(() => {
      const isResized = plot.clientWidth !== plot.layout?.width || plot.clientHeight !== plot.layout.height;
      if (plot.clientWidth && isResized) this.draw();
    });
    this.resizer.observe(plot);
  }

  release() {
    this.isHeld = false;
    if (this.isBehind) this.draw();
  }

  async draw() {
    await loadPlotly();
    this.isBehind = this.isHeld;
    if (this.root.view !== this || this.isHeld) return;
    const hasKey = this.legend.draw(this.root.panel.data);
    const { data, layout } = themed(this.root);
    await Plotly.react(this.plot, data, hasKey ? { ...layout, showlegend: false } : layout, CONFIG);
    if (!this.resizer && this.root.view === this) this.listen();
  }

  discard() {
    this.resizer?.disconnect();
    window.Plotly?.purge(this.plot);
  }
}
