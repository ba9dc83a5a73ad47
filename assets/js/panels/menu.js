// A figure's one menu: zoom, download and GIF. It stays open while its items are used, so that zooming can be repeated.
import { element, labelled } from "../dom.js";

export function menu(...items) {
  const opener = element("summary", labelled("⋯", "Zoom or download this figure"));
  const node = element("details", { className: "lab-menu" }, opener, element("div", {}, ...items));
  node.onkeydown = ({ key }) => {
    if (key !== "Escape") return;
    node.open = false;
    opener.focus();
  };
  return node;
}

document.addEventListener("pointerdown", ({ target }) => {
  for (const open of document.querySelectorAll(".lab-menu[open]")) {
    if (!open.contains(/** @type {Node} */ (target))) open.removeAttribute("open");
  }
});
