// A panel: a Plotly figure, a plot on a canvas, an SVG picture, or HTML that the server has escaped.
import { Chart } from "../chart/chart.js";
import { Component, mounted } from "../component.js";
import { button, element, setText } from "../dom.js";
import * as live from "../session/live.js";
import { Clicks } from "./clicks.js";
import { downloadButton } from "./download.js";
import { gifButton } from "./film.js";
import { Markup } from "./markup.js";
import { menu } from "./menu.js";
import { Picture } from "./picture.js";
import { Plot } from "./plot.js";
import "./pointing.js";

// Each is made with the panel's element, fills its `body`, and has `draw`.
const VIEWS = { chart: Chart, plot: Plot, svg: Picture, html: Markup };

export class PanelElement extends Component {
  /** @type {any} What is shown, as statelab/figures/panel.py describes it. */
  panel = null;
  /** @type {any} One of VIEWS. */
  view = null;
  /** @type {any} What the visitor has zoomed to, in the view's own terms. It outlives a frame. */
  zoom = {};
  run = 0; // the number of the run that is shown
  clicks = new Clicks();
  heading = element("span", { className: "lab-title" });
  note = element("span", { className: "lab-note" });
  whatToSee = element("p", { className: "lab-what-to-see" });

  hearPage() {
    const { id, height, clicksHeard, panel } = this.data;
    this.style.height = height ? `${height}px` : "";
    this.dataset.panel = id;
    if (clicksHeard !== undefined) this.clicks.page(clicksHeard, (clicks) => this.pick(clicks));
    if (panel) this.draw(JSON.parse(panel));
    else live.watch(this);
  }

  pick(value) {
    this.tell("picked", value);
  }

  resend() {
    this.clicks.resend();
  }

  // The frame around a view of another kind.
  reframe(kind) {
    this.view?.discard?.();
    this.body = element("div", { className: `lab-body lab-${kind}` });
    this.view = new VIEWS[kind](this);
    if (kind === "html") return this.replaceChildren(this.body);
    const tools = menu(
      ...(this.view.tools ?? []),
      button("Fit", "Fit the whole figure in view", () => this.fit()),
      ...this.serverTools(),
    );
    const head = element("div", { className: "lab-head" }, this.heading, this.note, tools);
    this.replaceChildren(head, this.view.legend?.node ?? "", this.body, this.whatToSee);
  }

  // Those that need a server. A panel that no page's script has placed, such as a recording's, has none.
  serverTools() {
    if (!this.data?.id) return [];
    return this.data.film ? [downloadButton(this), gifButton(this)] : [downloadButton(this)];
  }

  fit() {
    this.zoom = {};
    this.draw(this.panel);
  }

  async draw(panel) {
    const kind = panel.canvas ? "chart" : panel.kind;
    if (!(this.view instanceof VIEWS[kind])) this.reframe(kind);
    this.panel = panel;
    setText(this.heading, panel.title ?? "");
    setText(this.note, panel.note ?? "");
    setText(this.whatToSee, panel.what_to_see ?? "");
    await this.view.draw();
    this.dataset.frames = String(Number(this.dataset.frames ?? 0) + 1);
  }
}

// Figures take their ink from the page, so they are redrawn when the theme changes.
let ink;
setInterval(() => {
  const plots = [...mounted]
    .filter((each) => each instanceof PanelElement)
    .filter(({ panel }) => panel?.kind === "plot");
  const now = plots.length ? getComputedStyle(plots[0]).color : ink;
  if (ink && now !== ink) for (const plot of plots) plot.draw(plot.panel);
  ink = now;
}, 500);
