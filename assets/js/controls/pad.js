// A square to draw on. Each time the pen is lifted, `ondrawn` gets all strokes so far, as lists of [x, y].
import { button, element } from "../dom.js";

const SIDE = 170, PEN = 16;

export class Pad {
  constructor(root) {
    this.strokes = [];
    this.canvas = element("canvas", { width: SIDE, height: SIDE, role: "img", ariaLabel: "Drawing pad" });
    this.canvas.onpointerdown = (event) => {
      this.canvas.setPointerCapture(event.pointerId);
      this.strokes.push([]);
      this.extend(event);
    };
    this.canvas.onpointermove = (event) => this.canvas.hasPointerCapture(event.pointerId) && this.extend(event);
    this.canvas.onlostpointercapture = () => this.ondrawn({ strokes: this.strokes });
    const clear = button("Clear", "Clear the drawing", () => {
      this.strokes = [];
      this.paint();
      this.ondrawn({ strokes: [] });
    });
    root.append(element("p", { className: "lab-title", textContent: "Draw a digit" }), this.canvas, clear);
  }

  resend() {
    if (this.strokes.length) this.ondrawn({ strokes: this.strokes });
  }

  extend({ offsetX, offsetY }) {
    const scale = SIDE / this.canvas.clientWidth;
    this.strokes.at(-1).push([Math.round(offsetX * scale), Math.round(offsetY * scale)]);
    this.paint();
  }

  paint() {
    const pen = this.canvas.getContext("2d");
    pen.clearRect(0, 0, SIDE, SIDE);
    Object.assign(pen, { lineWidth: PEN, lineCap: "round", lineJoin: "round", strokeStyle: getComputedStyle(this.canvas).color });
    for (const stroke of this.strokes) {
      pen.beginPath();
      pen.moveTo(...stroke[0]);
      for (const point of stroke) pen.lineTo(...point);
      pen.stroke();
    }
  }
}
