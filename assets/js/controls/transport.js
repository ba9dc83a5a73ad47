// Play, pause, step, reset, speed and the rewind slider. A batch has only run and cancel.
import { button, element, setText } from "../dom.js";
import * as live from "../session/live.js";
import { plotly } from "../panels/plot.js";
import { isSliding } from "./sliding.js";

const SPEEDS = { slow: "Slow", normal: "Normal speed", fast: "Fast", full: "Full speed" };
const FROZEN = "This is one moment of a saved run. Play and Reset need its data, which is not here.";

const sameStage = (one, other) => ["run", "phase", "step"].every((field) => one[field] === other?.[field]);

export class Transport {
  constructor(root, batch) {
    Object.assign(this, { root, batch });
    this.toggle = button("▶ Play", "Play", () => live.command(live.status?.playing ? "pause" : "play"));
    this.toggle.className = "lab-primary";
    this.step = button("Step ›", "Step", () => live.command("step"));
    this.back = button("‹ Back", "Step back", () => live.command("back"));
    this.speed = element("select", { ariaLabel: "Speed", onchange: () => live.command("speed", this.speed.value) },
      ...Object.entries(SPEEDS).map(([value, textContent]) => element("option", { value, textContent })));
    this.slider = element("input", { type: "range", ariaLabel: "Rewind", max: 0 });
    this.slider.oninput = () => live.command("seek", Number(this.slider.value));
    this.slider.onpointerdown = () => (this.dragging = true);
    this.slider.onpointerup = this.slider.onpointercancel = () => (this.dragging = false);
    this.slider.onkeydown = (event) => {
      const name = { ArrowLeft: "back", ArrowRight: "step" }[event.key];
      if (name) event.preventDefault(), live.command(name);
    };
    this.bar = element("progress", { max: 1, value: 0, ariaLabel: "Progress" });
    this.caption = element("span", { className: "lab-caption", textContent: "Starting…" });
    this.error = element("div", { className: "lab-notice lab-error", role: "alert", hidden: true });
    this.notice = element("div", { className: "lab-notice", role: "note", hidden: true });
    this.reset = button("↺ Reset", "Reset", () => live.command("reset"));
    this.seeds = button("5 seeds", "Repeat over 5 seeds", () => live.command("seeds"));
    this.seeds.title = "Repeat the run over five seeds, and draw their band, to tell luck from effect";
    const controls = batch ? [this.bar] : [this.back, this.step, this.reset, this.seeds, this.speed, this.slider];
    if (batch) plotly(); // starts while the server prepares the first frame
    root.append(element("div", { className: "lab-controls" }, this.toggle, ...controls, this.caption), this.error, this.notice);
    const listener = () => (root.isConnected ? this.update() : removeEventListener("lab-status", listener));
    addEventListener("lab-status", listener);
  }

  // What the page's script saw when it last ran.
  page({ data, setTriggerValue }) {
    Object.assign(this, { seen: data.stage, rerun: setTriggerValue, waitingFor: null });
    this.seeds.hidden = !data.repeatable;
    this.update();
  }

  update() {
    const status = live.status;
    if (!status) return;
    const [go, stop] = this.batch ? [status.fraction > 0 && !status.finished ? "Resume" : "Run", "Cancel"] : ["Play", "Pause"];
    const name = status.playing ? stop : go, text = `${status.playing ? "❙❙" : "▶"} ${name}`;
    if (this.toggle.textContent !== text) Object.assign(this.toggle, { textContent: text, ariaLabel: name, title: name });
    this.toggle.disabled = Boolean(status.error) || status.frozen || (this.batch && status.finished);
    this.reset.disabled = status.frozen;
    this.seeds.ariaPressed = status.repeating;
    this.notice.hidden = !(status.frozen || status.notice);
    setText(this.notice, status.frozen ? FROZEN : status.notice);
    this.step.disabled = status.finished;
    this.back.disabled = status.step === status.first;
    if (document.activeElement !== this.speed) this.speed.value = status.speed;
    if (!this.dragging) Object.assign(this.slider, { min: status.first, max: status.last, value: status.step });
    this.bar.value = status.fraction;
    const resting = (status.caption || (status.notice && !status.playing ? "" : status.playing || !this.batch ? "Starting…" : "Press Run to begin")) + (status.finished ? " · finished" : "");
    setText(this.caption, status.error ? "" : status.note ? `${status.note}…` : resting);
    this.error.hidden = !status.error;
    setText(this.error, status.error ?? "");
    this.root.dataset.state = status.error ? "error" : status.playing ? "playing" : status.finished ? "finished" : "paused";
    this.root.dataset.step = status.step;

    // At the run's first frame, and wherever it comes to rest, let the page's own widgets catch up with it.
    if (sameStage(status.stage, this.waitingFor)) return;
    clearTimeout(this.timer);
    this.waitingFor = status.stage;
    const movingOn = !this.batch && status.playing && this.seen.run === status.run && this.seen.phase === "resting";
    this.timer = setTimeout(() => !(sameStage(status.stage, this.seen) || movingOn || isSliding()) && this.rerun("stage", status.stage), 250);
  }
}
