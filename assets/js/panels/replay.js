// Playing recorded panels in a loop, with no help from the server.
import { button, element } from "../dom.js";
import { draw } from "./panel.js";
import { STILL } from "./picture.js";

const FRAME = 220, LAST_FRAME = 2500; // milliseconds

export class Replay {
  constructor(root, frames, height) {
    Object.assign(this, { root, frames });
    this.panels = frames[0].panels.map(() => element("div", { className: "lab-panel", style: `height: ${height}px` }));
    this.caption = element("span", { className: "lab-small" });
    this.toggle = button("", "", () => this.play(!this.playing));
    root.append(element("div", { className: "lab-row" }, ...this.panels), element("div", { className: "lab-controls" }, this.toggle, this.caption));
    this.play(!STILL.matches);
    this.show(STILL.matches ? frames.length - 1 : 0);
  }

  play(playing) {
    const name = playing ? "Pause" : "Play";
    this.playing = playing;
    Object.assign(this.toggle, { textContent: name, title: `${name} the recording`, ariaLabel: `${name} the recording` });
  }

  async show(at) {
    const { panels, caption } = this.frames[at];
    await Promise.all(panels.map((panel, index) => draw(this.panels[index], panel)));
    this.caption.textContent = `A recording: ${caption}`;
    this.root.dataset.frame = at;
    this.wait(at === this.frames.length - 1 ? LAST_FRAME : FRAME, (at + 1) % this.frames.length);
  }

  wait(delay, next) {
    if (!this.root.isConnected) return;
    setTimeout(() => (this.playing && !document.hidden ? this.show(next) : this.wait(FRAME, next)), delay);
  }
}
