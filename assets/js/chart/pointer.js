// Pointing at a canvas plot names a point, a click picks it, a drag zooms, and a double click fits the plot again.
import { element, plain } from "../dom.js";
import { lightStates } from "../panels/pointing.js";

const LEAST_DRAG = 8; // pixels
const NUMBER = new Intl.NumberFormat("en", { maximumSignificantDigits: 6 });

// A Plotly hovertemplate filled in, such as "%{text}<br>state %{y:.1f}<extra></extra>".
function words(point) {
  const { hovertemplate, hoverinfo, name } = point.trace;
  const template = hovertemplate ?? (hoverinfo ? `%{${hoverinfo}}` : `${name}: %{y} at %{x}`);
  return template.replace(/%\{(\w+)(?::\.(\d)f)?\}/g, (_, field, decimals) => {
    const value = point[field];
    return typeof value !== "number" ? value : decimals ? value.toFixed(decimals) : NUMBER.format(value);
  }).split("<br>").map(plain).join("\n");
}

export function watchPointer(chart) {
  const { root, canvas } = chart;
  const tip = element("div", { className: "lab-tip", hidden: true }), box = element("div", { className: "lab-box", hidden: true });
  root.body.append(tip, box);
  let here = null, pressed = null;

  const pointAt = ([x, y]) => {
    const { left, right, top, bottom } = chart.frame;
    return left <= x && x <= right && top <= y && y <= bottom ? chart.find([x, y]) : null;
  };

  function point() {
    const found = here && !pressed && chart.frame && pointAt(here);
    tip.hidden = !found;
    canvas.style.cursor = found?.trace?.meta === "pick" ? "pointer" : "";
    lightStates(found?.trace?.meta === "states" ? found.customdata : []);
    if (!found) return;
    tip.textContent = words(found);
    const within = (at, size, room) => Math.max(at + 12 + size > room ? at - 12 - size : at + 12, 0);
    tip.style.translate = `${within(here[0], tip.offsetWidth, chart.size.width)}px ${within(here[1], tip.offsetHeight, chart.size.height)}px`;
  }

  // For x and y, the pixels between which the drag runs; a drag along one axis leaves the other alone.
  const dragged = () => [0, 1].map((at) => Math.abs(here[at] - pressed[at]) > LEAST_DRAG && [here[at], pressed[at]].sort((a, b) => a - b));

  function outline() {
    const [x, y] = dragged(), { left, right, top, bottom } = chart.frame;
    const [[x0, x1], [y0, y1]] = [x || [left, right], y || [top, bottom]];
    box.hidden = !(x || y);
    box.style.cssText = `left: ${x0}px; top: ${y0}px; width: ${x1 - x0}px; height: ${y1 - y0}px`;
  }

  function zoom([x, y]) {
    for (const [name, axis] of Object.entries(chart.axes)) {
      const ends = name === "xaxis" ? x : y && y.toReversed();
      if (ends) root.zoom[name] = { range: ends.map((end) => axis.reading(end)), autorange: false };
    }
    chart.draw();
  }

  chart.ondrawn = () => here && point();
  canvas.onpointerdown = (event) => {
    if (event.button || !chart.frame) return;
    pressed = here = [event.offsetX, event.offsetY];
    canvas.setPointerCapture(event.pointerId);
  };
  canvas.onpointermove = ({ offsetX, offsetY }) => {
    here = [offsetX, offsetY];
    if (pressed) outline();
    point();
  };
  canvas.onpointerup = () => {
    if (!pressed) return;
    const spans = dragged(), found = pointAt(pressed);
    pressed = null;
    box.hidden = true;
    if (spans.some(Boolean)) zoom(spans);
    else if (found?.trace.meta === "pick") root.onpick(found.customdata);
    point();
  };
  canvas.onpointerleave = canvas.onpointercancel = ({ type, pointerType }) => {
    if (type === "pointerleave" && pointerType === "touch") return; // a tap's tip stays
    here = pressed = null;
    box.hidden = true;
    point();
  };
  canvas.ondblclick = () => {
    root.zoom = {};
    chart.draw();
  };
}
