// Play, pause, step, reset, speed and the rewind slider. A batch has only run and cancel.
import { Component } from "../component.js";
import { button, controls, element, labelled, setText } from "../dom.js";
import { loadPlotly } from "../panels/plot.js";
import * as live from "../session/live.js";
import { isSliding } from "./sliding.js";

const SPEEDS = { slow: "Slow", normal: "Normal speed", fast: "Fast", full: "Full speed" };
const WHY_SEEDS =
  "Train five times with other random choices, and draw their range on the curves, to tell luck from effect";
const FROZEN = "This is one moment of a saved run. Play and Reset need its data, which is not here.";

const sameStage = (one, other) => ["run", "phase", "step"].every((field) => one[field] === other?.[field]);

const commanding = (text, name, command, more) => button(text, name, () => live.command(command), more);

export class Transport extends Component {
  toggle = button("▶ Play", "Play", () => live.command(live.status?.playing ? "pause" : "play"));
  step = commanding("Step ›", "Step", "step");
  back = commanding("‹ Back", "Step back", "back");
  reset = commanding("↺ Reset", "Reset", "reset");
  seeds = commanding("Repeat ×5", "Repeat 5 times", "seeds", { title: WHY_SEEDS });
  speed = element("select", { ariaLabel: "Speed" });
  slider = element("input", { type: "range", ariaLabel: "Rewind", max: 0 });
  bar = element("progress", { max: 1, value: 0, ariaLabel: "Progress" });
  caption = element("span", { className: "lab-caption", textContent: "Starting…" });
  error = element("div", { className: "lab-notice lab-error", role: "alert", hidden: true });
  notice = element("div", { className: "lab-notice", role: "note", hidden: true });

  constructor({ batch }) {
    super();
    this.toggle.className = "lab-primary";
    this.speed.append(...Object.entries(SPEEDS).map(([value, text]) => new Option(text, value)));
    this.speed.onchange = () => live.command("speed", this.speed.value);
    this.slider.oninput = () => live.command("seek", Number(this.slider.value));
    this.slider.onpointerdown = () => (this.dragging = true);
    this.slider.onpointerup = this.slider.onpointercancel = () => (this.dragging = false);
    this.slider.onkeydown = (event) => {
      const name = { ArrowLeft: "back", ArrowRight: "step" }[event.key];
      if (!name) return;
      event.preventDefault();
      live.command(name);
    };
    const own = batch ? [this.bar] : [this.back, this.step, this.reset, this.seeds, this.speed, this.slider];
    if (batch) loadPlotly(); // starts while the server prepares the first frame
    this.append(controls(this.toggle, ...own, this.caption), this.error, this.notice);
  }

  hearPage() {
    this.waitingFor = null;
    this.seeds.hidden = !this.data.repeatable;
    this.hearStatus();
  }

  words({ error, note, caption, notice, playing, finished }) {
    if (error) return "";
    if (note) return `${note}…`;
    const waiting = this.data.batch ? "Press Run to begin" : "Starting…";
    const beforeAnyFrame = playing ? "Starting…" : notice ? "" : waiting;
    return (caption || beforeAnyFrame) + (finished ? " · finished" : "");
  }

  hearStatus() {
    const { status } = live;
    if (!status) return;
    const begin = status.fraction > 0 && !status.finished ? "Resume" : "Run";
    const [go, stop] = this.data.batch ? [begin, "Cancel"] : ["Play", "Pause"];
    const label = status.playing ? labelled(`❙❙ ${stop}`, stop) : labelled(`▶ ${go}`, go);
    if (this.toggle.textContent !== label.textContent) Object.assign(this.toggle, label);
    this.toggle.disabled = Boolean(status.error) || status.frozen || (this.data.batch && status.finished);
    this.reset.disabled = status.frozen;
    this.seeds.ariaPressed = status.repeating;
    this.notice.hidden = !(status.frozen || status.notice);
    setText(this.notice, status.frozen ? FROZEN : status.notice);
    this.step.disabled = status.finished;
    this.back.disabled = status.step === status.first;
    if (document.activeElement !== this.speed) this.speed.value = status.speed;
    if (!this.dragging) Object.assign(this.slider, { min: status.first, max: status.last, value: status.step });
    this.bar.value = status.fraction;
    setText(this.caption, this.words(status));
    this.caption.classList.toggle("lab-busy", this.caption.textContent.endsWith("…"));
    this.error.hidden = !status.error;
    setText(this.error, status.error ?? "");
    this.dataset.state = status.error ? "error" : status.playing ? "playing" : status.finished ? "finished" : "paused";
    this.dataset.step = status.step;

    if (sameStage(status.stage, this.waitingFor)) return;
    clearTimeout(this.timer);
    this.waitingFor = status.stage;
    this.timer = setTimeout(() => this.isPageBehind(status) && !isSliding() && this.tell("stage", status.stage), 250);
  }

  // At the run's first frame, and wherever it comes to rest, the page's own widgets must catch up with it.
  isPageBehind({ stage, playing, run }) {
    const seen = this.data.stage;
    const isMovingOn = !this.data.batch && playing && seen.run === run && seen.phase === "resting";
    return !sameStage(stage, seen) && !isMovingOn;
  }
}
