// Playing recorded panels in a loop, with no help from the server.
import { Component } from "../component.js";
import { button, controls, element, labelled } from "../dom.js";
import { PanelElement } from "./panel.js";
import { STILL } from "./picture.js";

const FRAME = 220; // milliseconds
const LAST_FRAME = 2500;

export class Replay extends Component {
  caption = element("span", { className: "lab-small" });
  toggle = button("", "", () => this.play(!this.playing));

  constructor({ recording, height }) {
    super();
    this.frames = JSON.parse(recording);
    const look = { className: "lab-panel", style: `height: ${height}px` };
    this.panels = this.frames[0].panels.map(() => Object.assign(new PanelElement(), look));
    this.append(element("div", { className: "lab-row" }, ...this.panels), controls(this.toggle, this.caption));
  }

  hearPage() {
    if (this.playing !== undefined) return;
    this.play(!STILL.matches);
    this.show(STILL.matches ? this.frames.length - 1 : 0);
  }

  play(playing) {
    const name = playing ? "Pause" : "Play";
    this.playing = playing;
    Object.assign(this.toggle, labelled(name, `${name} the recording`));
  }

  async show(at) {
    const { panels, caption } = this.frames[at];
    await Promise.all(panels.map((panel, index) => this.panels[index].draw(panel)));
    this.caption.textContent = `A recording: ${caption}`;
    this.dataset.frame = at;
    this.wait(at === this.frames.length - 1 ? LAST_FRAME : FRAME, (at + 1) % this.frames.length);
  }

  wait(delay, next) {
    if (!this.isConnected) return;
    setTimeout(() => (this.playing && !document.hidden ? this.show(next) : this.wait(FRAME, next)), delay);
  }
}
