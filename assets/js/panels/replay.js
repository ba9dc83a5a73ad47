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
    const { frames, panels } = JSON.parse(recording);
    this.frames = frames.map((frame) => ({ ...frame, panels: frame.panels.map((number) => panels[number]) }));
    const look = ({ kind }) => ({ className: "lab-panel", style: kind === "html" ? "" : `height: ${height}px` });
    this.panels = this.frames[0].panels.map((panel) => Object.assign(new PanelElement(), look(panel)));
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
