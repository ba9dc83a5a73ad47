// The key to a figure's lines. Plotly's own is measured anew on every frame, which is a quarter of a redraw.
import { DASHES } from "../chart/marks.js";
import { element, plain, shape } from "../dom.js";

function entry({ name, line }) {
  const stroke = { d: "M0 4h26", stroke: line.color, "stroke-width": 2, "stroke-dasharray": DASHES[line.dash] };
  return element("span", {}, shape("svg", { width: 26, height: 8 }, shape("path", stroke)), ` ${plain(name)}`);
}

export class Legend {
  node = element("div", { className: "lab-legend" });
  shown = "";

  // Returns whether the figure has such a key.
  draw(traces) {
    const lines = traces.filter(({ name, line, showlegend }) => name && line && showlegend !== false);
    const content = JSON.stringify(lines.map(({ name, line }) => [name, line]));
    if (this.shown !== content) this.node.replaceChildren(...lines.map(entry));
    this.shown = content;
    return lines.length > 0;
  }
}
