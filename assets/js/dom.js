export function element(name, properties = {}, ...children) {
  const node = Object.assign(document.createElement(name), properties);
  node.append(...children);
  return node;
}

export function button(text, name, onclick) {
  return element("button", { type: "button", textContent: text, title: name, ariaLabel: name, onclick });
}

// Writing the same text again would make the browser lay the page out anew.
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

export function saveAs(title, suffix, href) {
  element("a", { href, download: `${title.toLowerCase().replace(/\W+/g, "-")}.${suffix}` }).click();
}

const ENTITIES = { "&lt;": "<", "&gt;": ">", "&amp;": "&" };

// The text in a label that was written for Plotly, which has tags and escapes.
export const plain = (label) => String(label).replace(/<[^>]*>/g, "").replace(/&(lt|gt|amp);/g, (entity) => ENTITIES[entity]);
