// A square to draw on. Each time the pen is lifted, the page's script gets all strokes so far, as lists of [x, y].
import { Component } from "../component.js";
import { button, element, theme } from "../dom.js";

const SIDE = 170;
const PEN = 16;

export class Pad extends Component {
  strokes = [];
  heading = element("p", { className: "lab-title" });
  canvas = element("canvas", { width: SIDE, height: SIDE, role: "img", ariaLabel: "Drawing pad" });

  constructor() {
    super();
    this.canvas.onpointerdown = (event) => {
      this.canvas.setPointerCapture(event.pointerId);
      this.strokes.push([]);
      this.extend(event);
    };
    this.canvas.onpointermove = (event) => this.canvas.hasPointerCapture(event.pointerId) && this.extend(event);
    this.canvas.onlostpointercapture = () => this.send();
    const clear = button("Clear", "Clear the drawing", () => {
      this.strokes = [];
      this.paint();
      this.send();
    });
    this.append(this.heading, this.canvas, clear);
  }

  hearPage() {
    this.heading.textContent = this.data.title;
  }

  send() {
    this.tell("drawn", { strokes: this.strokes });
  }

  resend() {
    if (this.strokes.length) this.send();
  }

  extend({ offsetX, offsetY }) {
    const scale = SIDE / this.canvas.clientWidth;
    this.strokes.at(-1).push([Math.round(offsetX * scale), Math.round(offsetY * scale)]);
    this.paint();
  }

  paint() {
    const pen = this.canvas.getContext("2d");
    pen.clearRect(0, 0, SIDE, SIDE);
    Object.assign(pen, { lineWidth: PEN, lineCap: "round", lineJoin: "round", strokeStyle: theme(this).ink });
    for (const stroke of this.strokes) {
      pen.beginPath();
      pen.moveTo(stroke[0][0], stroke[0][1]);
      for (const [x, y] of stroke) pen.lineTo(x, y);
      pen.stroke();
    }
  }
}
