// A setting's slider, and its box to type in. Each move goes over the live connection, so that the run follows it.
// When the drag ends, the page's script hears of the last move, and brings the link and the command up to date.
import { Component } from "../component.js";
import { button, element } from "../dom.js";
import * as live from "../session/live.js";
import { dragged } from "./sliding.js";

const AUTO = "auto";
const AFTER_RELEASE = 150; // milliseconds
const AFTER_A_KEY = 500; // keys in quick succession count as one drag

export class Slider extends Component {
  moves = 0;

  constructor({ label, help, summary, may_be_auto: mayBeAuto }) {
    super();
    this.box = element("input", { type: "number", step: "any", ariaLabel: label, placeholder: mayBeAuto ? AUTO : "" });
    this.range = element("input", { type: "range", ariaLabel: `${label} slider`, ariaDescription: help });
    this.auto = button("↺ auto", `Leave ${label} to the data`, () => this.enter(AUTO));
    const explanation = element("p", { className: "lab-small", textContent: summary });
    const explain = () => {
      const opens = asking.ariaExpanded !== "true";
      explanation.textContent = opens ? help : summary;
      asking.ariaExpanded = String(opens);
    };
    const asking = button("?", `Help for ${label}`, explain, {
      title: help,
      className: "lab-help",
      ariaExpanded: false,
    });
    const heading = element("div", {}, element("span", {}, label), asking, this.auto, this.box);
    this.append(heading, this.range, explanation);

    this.box.oninput = () => (this.isTyping = true);
    this.box.onblur = () => (this.isTyping = false);
    this.box.onchange = () => this.enter(this.box.value === "" && mayBeAuto ? AUTO : this.box.value);
    this.range.oninput = () => {
      this.move(this.data.stops[this.range.value]);
      if (!this.isHeld) this.endDragIn(AFTER_A_KEY);
    };
    this.range.onpointerdown = () => {
      this.isHeld = true;
      clearTimeout(this.ending);
    };
    this.range.onpointerup = this.range.onpointercancel = () => {
      this.isHeld = false;
      this.endDragIn(AFTER_RELEASE);
    };
  }

  hearStatus() {
    if (this.value === AUTO) this.placeThumb();
  }

  // The value that the page's script saw counts, unless the slider has moved since.
  hearPage() {
    const { data } = this;
    this.range.max = String(data.stops.length - 1);
    if (data.moves < this.moves || dragged.has(this) || this.isTyping) return;
    this.moves = data.moves;
    this.show(data.value);
  }

  show(value) {
    this.value = value;
    this.box.value = value === AUTO ? "" : value;
    this.auto.hidden = !this.data.may_be_auto || value === AUTO;
    this.classList.toggle("lab-auto", value === AUTO);
    this.placeThumb();
  }

  // At the nearest stop. A setting that is left to the data stands where the run has it.
  placeThumb() {
    const { stops, name } = this.data;
    const isAuto = this.value === AUTO;
    const number = isAuto ? live.status?.inUse[name] : Number(this.value);
    const distances = stops.map((stop) => Math.abs(stop - number) || 0);
    if (!this.isHeld) this.range.value = distances.indexOf(Math.min(...distances));
    const auto = Number.isFinite(number) ? `${AUTO}: ${number}` : AUTO;
    this.range.ariaValueText = isAuto ? auto : this.value;
    if (isAuto) this.box.placeholder = auto;
  }

  move(value) {
    const { page, name } = this.data;
    const number = ++this.moves;
    this.last = { page, name, value, number, first: dragged.has(this) ? this.last.first : number };
    dragged.add(this);
    live.move(this.last);
    this.show(value);
  }

  enter(value) {
    this.isTyping = false;
    this.move(value);
    this.endDragIn(AFTER_RELEASE);
  }

  resend() {
    if (this.data.moves < this.moves) this.tell("released", this.last);
  }

  endDragIn(delay) {
    clearTimeout(this.ending);
    this.ending = setTimeout(() => dragged.delete(this) && this.tell("released", this.last), delay);
  }
}
