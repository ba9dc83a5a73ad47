// SVG pictures that zoom with the buttons or Ctrl + wheel, and pan by dragging.
const LARGEST = 1.25; // a small diagram is not blown up to fill its panel
const GLIDE = { duration: 140, easing: "ease-out" };
export const STILL = matchMedia("(prefers-reduced-motion: reduce)");

function place(root) {
  const { scale = 1, x = 0, y = 0 } = root.zoom;
  root.body.firstElementChild.style.transform = `translate(${x}px, ${y}px) scale(${scale})`;
  root.body.classList.toggle("lab-zoomed", scale > 1);
}

export function zoomPicture(root, factor) {
  const { scale = 1, x = 0, y = 0 } = root.zoom;
  root.zoom = scale * factor > 1.01 ? { scale: scale * factor, x: x * factor, y: y * factor } : {};
  place(root);
}

// Where each part that can glide stands: a line by its curve, anything else by its transform.
function stands(body) {
  const where = (part) => (part.hasAttribute("d") ? { d: `path("${part.getAttribute("d")}")` } : { transform: part.style.transform });
  return new Map([...body.querySelectorAll("[data-glide]")].map((part) => [part.dataset.glide, { part, at: where(part) }]));
}

// Only when a state has moved, since a glide repaints the picture many times.
function glide(before, after) {
  const hasMoved = ([name, { at }]) => before.has(name) && JSON.stringify(before.get(name).at) !== JSON.stringify(at);
  const moved = [...after].filter(hasMoved);
  if (STILL.matches || !moved.some(([, { part }]) => part.dataset.state)) return;
  for (const [name, { part, at }] of moved) part.animate([before.get(name).at, at], GLIDE);
}

// Pointing at a state brings out the edges that leave it, and their labels.
function point(body, state) {
  body.pointed = state;
  body.classList.toggle("lab-pointing", state !== undefined);
  for (const part of body.querySelectorAll("[data-from]")) part.classList.toggle("lab-pointed", part.dataset.from === state);
}

export function drawPicture(root) {
  const { body } = root, mayGlide = !(performance.now() - body.drawnAt < GLIDE.duration); // or frames come faster than a glide
  const before = mayGlide && stands(body);
  body.drawnAt = performance.now();
  body.innerHTML = root.panel.svg;
  const svg = body.firstElementChild;
  Object.assign(svg, { role: "img", ariaLabel: `${root.panel.title}. ${root.panel.note}` });
  if (svg.querySelector(".graph")) {
    svg.querySelectorAll("title").forEach((title) => title.remove()); // Graphviz's own node numbers
    svg.style.maxHeight = `${svg.height.baseVal.value * LARGEST}px`;
  }
  if (mayGlide) glide(before, stands(body));
  if (body.pointed) point(body, body.pointed);
  body.onpointerover = ({ target }) => point(body, target.closest(".node")?.dataset.state);
  body.onpointerleave = ({ pointerType }) => pointerType === "mouse" && point(body, undefined);
  body.onwheel = (event) => event.ctrlKey && (event.preventDefault(), zoomPicture(root, event.deltaY < 0 ? 1.15 : 1 / 1.15));
  body.onpointermove = (event) => {
    if (!event.buttons || !root.zoom.scale) return;
    body.setPointerCapture(event.pointerId);
    root.zoom.x += event.movementX;
    root.zoom.y += event.movementY;
    place(root);
  };
  place(root);
}

export function pictureImage({ panel }) {
  return `data:image/svg+xml;charset=utf-8,${encodeURIComponent(panel.svg)}`;
}
