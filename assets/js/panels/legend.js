// The key to a figure's lines. Plotly's own is measured anew on every frame, which is a quarter of a redraw.
import { element, plain } from "../dom.js";
import { DASHES } from "../chart/marks.js";

function entry({ name, line }) {
  const item = element("span");
  item.innerHTML = `<svg width="26" height="8"><path d="M0 4h26" stroke-width="2" stroke="${line.color}"
    stroke-dasharray="${DASHES[line.dash]}"/></svg> `;
  item.append(plain(name));
  return item;
}

// Returns whether the figure has such a key.
export function drawLegend(root) {
  const lines = root.panel.data.filter(({ name, line, showlegend }) => name && line && showlegend !== false);
  const content = JSON.stringify(lines.map(({ name, line }) => [name, line]));
  if (root.legend.content !== content) root.legend.replaceChildren(...lines.map(entry));
  root.legend.content = content;
  return lines.length > 0;
}
