// SVG pictures that zoom with the buttons or Ctrl + wheel, and pan by dragging.
import { button, dataAt } from "../dom.js";

const LARGEST = 1.25; // a small diagram is not blown up to fill its panel
const GLIDE = { duration: 140, easing: "ease-out" };
export const STILL = matchMedia("(prefers-reduced-motion: reduce)");

export const pictureImage = ({ svg }) => `data:image/svg+xml;charset=utf-8,${encodeURIComponent(svg)}`;

// Where each part that can glide stands: a line by its curve, anything else by its transform.
function stands(body) {
  const where = (part) =>
    part.hasAttribute("d") ? { d: `path("${part.getAttribute("d")}")` } : { transform: part.style.transform };
  const parts = [...body.querySelectorAll("[data-glide]")];
  return new Map(parts.map((part) => [part.dataset.glide, { part, at: where(part) }]));
}

// Only when a state has moved, since a glide repaints the picture many times.
function glide(before, after) {
  const hasMoved = ([name, { at }]) => before.has(name) && JSON.stringify(before.get(name).at) !== JSON.stringify(at);
  const moved = [...after].filter(hasMoved);
  if (STILL.matches || !moved.some(([, { part }]) => part.dataset.state)) return;
  for (const [name, { part, at }] of moved) part.animate([before.get(name).at, at], GLIDE);
}

export class Picture {
  drawnAt = -Infinity;

  /** @param {import("./panel.js").PanelElement} root */
  constructor(root) {
    this.root = root;
    this.tools = [
      button("Zoom in", "Zoom in", () => this.zoom(1.4)),
      button("Zoom out", "Zoom out", () => this.zoom(1 / 1.4)),
      button("Full screen", "Full screen", () =>
        document.fullscreenElement ? document.exitFullscreen() : root.requestFullscreen(),
      ),
    ];
    root.body.onpointerover = (event) => this.point(dataAt(event, "state", ".node"));
    root.body.onpointerleave = ({ pointerType }) => pointerType === "mouse" && this.point(undefined);
    root.body.onwheel = (event) => {
      if (!event.ctrlKey) return;
      event.preventDefault();
      this.zoom(event.deltaY < 0 ? 1.15 : 1 / 1.15);
    };
    root.body.onpointermove = (event) => {
      if (!event.buttons || !root.zoom.scale) return;
      root.body.setPointerCapture(event.pointerId);
      root.zoom.x += event.movementX;
      root.zoom.y += event.movementY;
      this.place();
    };
  }

  place() {
    const { scale = 1, x = 0, y = 0 } = this.root.zoom;
    this.svg.style.transform = `translate(${x}px, ${y}px) scale(${scale})`;
    this.root.body.classList.toggle("lab-zoomed", scale > 1);
  }

  zoom(factor) {
    const { scale = 1, x = 0, y = 0 } = this.root.zoom;
    this.root.zoom = scale * factor > 1.01 ? { scale: scale * factor, x: x * factor, y: y * factor } : {};
    this.place();
  }

  // Pointing at a state brings out the edges that leave it, and their labels.
  point(state) {
    this.pointed = state;
    this.root.body.classList.toggle("lab-pointing", state !== undefined);
    for (const part of this.svg.querySelectorAll("[data-from]")) {
      part.classList.toggle("lab-pointed", part.getAttribute("data-from") === state);
    }
  }

  draw() {
    const { body, panel } = this.root;
    const mayGlide = performance.now() - this.drawnAt >= GLIDE.duration; // or frames come faster than a glide
    const before = mayGlide && stands(body);
    this.drawnAt = performance.now();
    body.innerHTML = panel.svg;
    this.svg = Object.assign(body.querySelector("svg"), { role: "img", ariaLabel: `${panel.title}. ${panel.note}` });
    if (this.svg.querySelector(".graph")) {
      for (const title of this.svg.querySelectorAll("title")) title.remove(); // Graphviz's own node numbers
      this.svg.style.maxHeight = `${this.svg.height.baseVal.value * LARGEST}px`;
    }
    if (mayGlide) glide(before, stands(body));
    if (this.pointed) this.point(this.pointed);
    this.place();
  }
}
