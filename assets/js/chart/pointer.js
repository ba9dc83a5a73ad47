// Pointing at a canvas plot names a point, a click picks it, a drag zooms, and a double click fits the plot again.
import { element, plain } from "../dom.js";
import { lightTimestep, windTape } from "../panels/pointing.js";

const LEAST_DRAG = 8; // pixels
const NUMBER = new Intl.NumberFormat("en", { maximumSignificantDigits: 6 });

// A Plotly hovertemplate filled in, such as "%{text}<br>state %{y:.1f}<extra></extra>".
function words(point) {
  const { hovertemplate, hoverinfo, name } = point.trace;
  const template = hovertemplate ?? (hoverinfo ? `%{${hoverinfo}}` : `${name}: %{y} at %{x}`);
  const filled = template.replace(/%\{(\w+)(?::\.(\d)f)?\}/g, (_, field, decimals) => {
    const value = point[field];
    return typeof value !== "number" ? value : decimals ? value.toFixed(decimals) : NUMBER.format(value);
  });
  return plain(filled.replaceAll("<br>", "\n"));
}

// A band for each timestep of a plot that has them, which lights up like a tape's column.
function layBands(chart, bands) {
  const { left, right, top, bottom } = chart.frame;
  const edge = (at) => Math.round(Math.min(Math.max(chart.axes.xaxis.pixel(at), left), right));
  const band = (t) =>
    `<i data-timestep="${t}" style="left:${edge(t - 0.5)}px;width:${edge(t + 0.5) - edge(t - 0.5)}px;` +
    `top:${top}px;height:${bottom - top}px"></i>`;
  const html = Array.from({ length: chart.root.panel.timesteps ?? 0 }, (_, at) => band(at + 1)).join("");
  if (bands.laid !== html) bands.innerHTML = bands.laid = html;
}

// Returns a function to call when the plot has changed, perhaps under the pointer.
/** @param {import("./chart.js").Chart} chart */
export function watchPointer(chart) {
  const { root, canvas } = chart;
  const tip = element("div", { className: "lab-tip", hidden: true });
  const box = element("div", { className: "lab-box", hidden: true });
  const bands = element("div", { className: "lab-bands" });
  root.body.append(bands, tip, box);
  let here = null;
  let pressed = null;

  const pointAt = ([x, y]) => {
    const { left, right, top, bottom } = chart.frame;
    return left <= x && x <= right && top <= y && y <= bottom ? chart.find([x, y]) : null;
  };

  function timestepAt(place) {
    const timestep = place && chart.frame && Math.round(chart.axes.xaxis.reading(place[0]));
    return timestep >= 1 && timestep <= root.panel.timesteps ? timestep : undefined;
  }

  function point() {
    const found = here && !pressed && chart.frame && pointAt(here);
    tip.hidden = !found;
    canvas.style.cursor = found?.trace?.meta === "pick" ? "pointer" : "";
    if (root.panel.timesteps) lightTimestep(timestepAt(here), root.panel.path);
    if (!found) return;
    tip.textContent = words(found);
    const within = (at, size, room) => Math.max(at + 12 + size > room ? at - 12 - size : at + 12, 0);
    const left = within(here[0], tip.offsetWidth, chart.size.width);
    tip.style.translate = `${left}px ${within(here[1], tip.offsetHeight, chart.size.height)}px`;
  }

  // For x and y, the pixels between which the drag runs; a drag along one axis leaves the other alone.
  const span = (from, to) => (Math.abs(to - from) > LEAST_DRAG ? [Math.min(from, to), Math.max(from, to)] : null);
  const dragged = () => ({ x: span(pressed[0], here[0]), y: span(pressed[1], here[1]) });

  function outline() {
    const { x, y } = dragged();
    const { left, right, top, bottom } = chart.frame;
    const [[x0, x1], [y0, y1]] = [x || [left, right], y || [top, bottom]];
    box.hidden = !(x || y);
    box.style.cssText = `left: ${x0}px; top: ${y0}px; width: ${x1 - x0}px; height: ${y1 - y0}px`;
  }

  function zoom({ x, y }) {
    for (const [name, axis] of Object.entries(chart.axes)) {
      const ends = name === "xaxis" ? x : y?.toReversed();
      if (ends) root.zoom[name] = { range: ends.map((end) => axis.reading(end)), autorange: false };
    }
    chart.draw();
  }

  canvas.onpointerdown = (event) => {
    if (event.button || !chart.frame) return;
    pressed = here = [event.offsetX, event.offsetY];
    canvas.setPointerCapture(event.pointerId);
  };
  canvas.onpointermove = ({ offsetX, offsetY }) => {
    here = [offsetX, offsetY];
    if (pressed) outline();
    if (root.panel.timesteps) windTape(timestepAt(here));
    point();
  };
  canvas.onpointerup = () => {
    if (!pressed) return;
    const spans = dragged();
    const found = pointAt(pressed);
    pressed = null;
    box.hidden = true;
    if (spans.x || spans.y) zoom(spans);
    else if (found?.trace.meta === "pick") root.pick(found.customdata);
    point();
  };
  canvas.onpointerleave = canvas.onpointercancel = ({ type, pointerType }) => {
    if (type === "pointerleave" && pointerType === "touch") return; // a tap's tip stays
    here = pressed = null;
    box.hidden = true;
    point();
  };
  canvas.ondblclick = () => root.fit();
  return () => {
    layBands(chart, bands);
    if (here) point();
  };
}
