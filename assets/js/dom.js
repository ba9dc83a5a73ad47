/**
 * @template {keyof HTMLElementTagNameMap} Name
 * @param {Name} name
 * @returns {HTMLElementTagNameMap[Name]}
 */
export function element(name, properties = {}, ...children) {
  const node = Object.assign(document.createElement(name), properties);
  node.append(...children);
  return node;
}

export function shape(name, attributes = {}, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) node.setAttribute(key, value);
  node.append(...children);
  return node;
}

// A button's properties. `name` is for the tooltip and for screen readers.
export const labelled = (textContent, name = textContent) => ({ textContent, title: name, ariaLabel: name });

export function button(text, name, onclick, more = {}) {
  return element("button", { type: "button", ...labelled(text, name), onclick, ...more });
}

export const controls = (...children) => element("div", { className: "lab-controls" }, ...children);

// The value of data-NAME on the element at which an event happened, or on the nearest around it.
export const dataAt = ({ target }, name, selector = `[data-${name}]`) => target.closest?.(selector)?.dataset[name];

// Where the pointer is, in an SVG's own units.
export function pointIn(svg, { clientX, clientY }) {
  const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(svg.getScreenCTM().inverse());
  return { x, y };
}

// The page's colours, and the lettering of a figure on it.
export function theme(node) {
  const style = getComputedStyle(node);
  const paper = style.getPropertyValue("--st-background-color");
  return { ink: style.color, paper, font: style.fontFamily, size: 0.82 * parseFloat(style.fontSize) };
}

// Writing the same text again would make the browser lay the page out anew.
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

export function saveBlob(title, suffix, blob) {
  const href = URL.createObjectURL(blob);
  const words = title.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ["figure"];
  element("a", { href, download: `${words.join("-")}.${suffix}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

const ENTITIES = { "&lt;": "<", "&gt;": ">", "&amp;": "&" };
const unescaped = (text) => text.replace(/&(lt|gt|amp);/g, (entity) => ENTITIES[entity]);

// The text in a label that was written for Plotly, which has tags and escapes.
export const plain = (label) => unescaped(String(label).replace(/<[^>]*>/g, ""));
