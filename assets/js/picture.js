// SVG pictures that zoom with the buttons or Ctrl + wheel, and pan by dragging.
const LARGEST = 1.25; // a small diagram is not blown up to fill its panel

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

export function drawPicture(root) {
  const { body } = root;
  body.innerHTML = root.panel.svg;
  const svg = body.firstElementChild;
  svg.querySelectorAll("title").forEach((title) => title.remove()); // Graphviz's own node numbers
  Object.assign(svg, { role: "img", ariaLabel: `${root.panel.title}. ${root.panel.note}` });
  if (svg.hasAttribute("width")) svg.style.maxHeight = `${svg.height.baseVal.value * LARGEST}px`;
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

export function pictureImage(root) {
  return `data:image/svg+xml;charset=utf-8,${encodeURIComponent(root.panel.svg)}`;
}
