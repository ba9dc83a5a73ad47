// Drawing a panel: a Plotly figure, a plot on a canvas, an SVG picture, or HTML that the server has escaped.
import { Chart } from "../chart/chart.js";
import { button, element, saveAs, setText } from "../dom.js";
import { gifButton } from "./film.js";
import { drawPlot, plotImage, purgePlot } from "./plot.js";
import { drawPicture, pictureImage, zoomPicture } from "./picture.js";

function frame(root, kind) {
  discard(root);
  root.body = element("div", { className: `lab-body lab-${kind}` });
  root.heading = element("span", { className: "lab-title" });
  root.note = element("span", { className: "lab-note" });
  root.legend = element("div", { className: "lab-legend" });
  root.kind = kind;
  if (kind === "html") {
    if (root.style.height) root.body.tabIndex = 0; // it may scroll
    noteScrolling(root.body);
    root.body.onclick = ({ target }) => {
      const picked = target.closest("[data-pick]")?.dataset.pick;
      if (picked !== undefined) root.onpick(JSON.parse(picked));
    };
    return root.replaceChildren(root.body);
  }
  const save = async () => saveAs(root.panel.title, "svg", await (kind === "svg" ? pictureImage : plotImage)(root));
  const tools = kind === "svg"
    ? [button("+", "Zoom in", () => zoomPicture(root, 1.4)), button("−", "Zoom out", () => zoomPicture(root, 1 / 1.4))]
    : [];
  if (kind === "svg") tools.push(button("□", "Full screen", () => (document.fullscreenElement ? document.exitFullscreen() : root.requestFullscreen())));
  if (root.film) tools.push(gifButton(root));
  tools.push(button("⤢", "Fit", () => { root.zoom = {}; draw(root, root.panel); }), button("↓", "Download this figure", save));
  const head = element("div", { className: "lab-head" }, root.heading, root.note, element("span", { className: "lab-tools" }, ...tools));
  root.replaceChildren(head, root.legend, root.body);
  if (kind === "chart") root.chart = new Chart(root);
}

export async function draw(root, panel) {
  const kind = panel.canvas ? "chart" : panel.kind;
  if (root.kind !== kind) frame(root, kind);
  root.panel = panel;
  root.zoom ??= {};
  setText(root.heading, panel.title ?? "");
  setText(root.note, panel.note ?? "");
  if (kind === "chart") root.chart.draw();
  else if (kind === "plot") await drawPlot(root);
  else if (kind === "svg") drawPicture(root);
  else drawHtml(root.body, panel.html);
  root.dataset.frames = Number(root.dataset.frames ?? 0) + 1;
}

// Scrolled parts stay scrolled. Their places are noted as they move, since asking for them would force a layout.
const scrollers = (body) => [...body.querySelectorAll(".lab-scroll")];

function noteScrolling(body) {
  body.places = new Map();
  body.addEventListener("scroll", ({ target }) => {
    body.places.set(scrollers(body).indexOf(target), { scrollLeft: target.scrollLeft, scrollTop: target.scrollTop });
  }, { capture: true });
}

function drawHtml(body, html) {
  body.innerHTML = html;
  if (body.places.size) scrollers(body).forEach((node, index) => Object.assign(node, body.places.get(index)));
}

export function discard(root) {
  if (root.kind === "plot") purgePlot(root);
  if (root.kind === "chart") root.chart.resizer.disconnect();
}

// Figures take their ink from the page, so they are redrawn when the theme changes.
let ink;
setInterval(() => {
  const roots = [...document.querySelectorAll(".lab-panel")].filter((root) => root.panel?.kind === "plot");
  const now = roots.length ? getComputedStyle(roots[0]).color : ink;
  if (ink && now !== ink) roots.forEach((root) => draw(root, root.panel));
  ink = now;
}, 500);
