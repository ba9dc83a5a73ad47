// Plotly figures that update in place, and keep the visitor's zoom while their own ranges move.
// Plotly also makes the downloads of plots that the page paints on a canvas.
import { drawLegend } from "./legend.js";

const CONFIG = { displayModeBar: false, doubleClick: "autosize", showTips: false };

export const plotly = () => import("../vendor/plotly.js").then(() => window.Plotly);

// A copy for Plotly to keep, with the page's text colour wherever the figure asks for INK.
function inked(value, ink) {
  if (Array.isArray(value)) return value.map((item) => inked(item, ink));
  if (value?.constructor !== Object) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, key === "color" && item === "INK" ? ink : inked(item, ink)]));
}

function themed(root, panel = root.panel, ink = getComputedStyle(root).color) {
  const style = getComputedStyle(root), size = parseFloat(style.fontSize) * 0.82;
  const { data, layout } = inked(panel, ink);
  // Only root.zoom outlives a redraw. With a uirevision, Plotly would also keep the ranges that it chose itself.
  for (const [name, axis] of Object.entries(layout)) {
    if (/^[xy]axis/.test(name)) Object.assign(axis, { gridcolor: "#8882", linecolor: "#8886", uirevision: "" }, root.zoom[name]);
  }
  return [data, {
    font: { color: ink, family: style.fontFamily, size },
    paper_bgcolor: "#0000",
    plot_bgcolor: "#0000",
    margin: { t: layout.annotations ? 1.9 * size : 8, r: 14, b: 3.4 * size, l: 4.6 * size },
    hovermode: "closest",
    uirevision: "kept",
    width: root.body.clientWidth,
    height: root.body.clientHeight,
    ...layout,
    legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom", ...layout.legend },
  }];
}

function listen(root) {
  const plot = root.body;
  plot.on("plotly_relayout", (change) => {
    for (const key of Object.keys(change)) {
      const [name, property] = key.split(".");
      if (property === "autorange") delete root.zoom[name];
      else if (property?.startsWith("range")) root.zoom[name] = { range: [...plot.layout[name].range], autorange: false };
    }
  });
  plot.on("plotly_click", ({ points: [point] }) => point.data.meta === "pick" && root.onpick(point.customdata));
  // A redraw in the middle of a drag would cancel it.
  plot.onpointerdown = () => {
    root.held = true;
    addEventListener("pointerup", () => setTimeout(() => { root.held = false; root.behind && drawPlot(root); }, 50), { once: true });
  };
  root.resizer = new ResizeObserver(() => {
    if (plot.clientWidth && (plot.clientWidth !== plot.layout?.width || plot.clientHeight !== plot.layout.height)) drawPlot(root);
  });
  root.resizer.observe(plot);
}

export async function drawPlot(root) {
  const Plotly = await plotly();
  root.behind = root.held;
  if (root.kind !== "plot" || root.held) return;
  const keyed = drawLegend(root), [data, layout] = themed(root);
  await Plotly.react(root.body, data, keyed ? { ...layout, showlegend: false } : layout, CONFIG);
  if (!root.resizer) listen(root);
}

export async function plotImage(root) {
  const [data, layout] = themed(root);
  layout.paper_bgcolor = getComputedStyle(root).getPropertyValue("--st-background-color");
  return (await plotly()).toImage({ data, layout }, { format: "svg", width: layout.width, height: layout.height });
}

// Another moment of the same figure, in black for white paper.
export async function plotStill(root, panel, size) {
  const [data, layout] = themed(root, panel, "black");
  return (await plotly()).toImage({ data, layout }, { format: "svg", ...size });
}

export function purgePlot(root) {
  root.resizer?.disconnect();
  root.resizer = null;
  window.Plotly?.purge(root.body);
}
