export function element(name, properties = {}, ...children) {
  const node = Object.assign(document.createElement(name), properties);
  node.append(...children);
  return node;
}

export function button(text, name, onclick) {
  return element("button", { type: "button", textContent: text, title: name, ariaLabel: name, onclick });
}

export function saveAs(title, suffix, href) {
  element("a", { href, download: `${title.toLowerCase().replace(/\W+/g, "-")}.${suffix}` }).click();
}
