// Saving a figure's frames as a GIF that loops. It is black on white, whatever the page's theme.
import { button, element, saveBlob, setText } from "../dom.js";
import * as live from "../session/live.js";
import { pictureImage } from "./picture.js";
import { plotStill } from "./plot.js";

const SAVE = "Save as a GIF";
const WIDTH = 900; // pixels
const MARGIN = 12;
const LINE = 26;
const PLOT = { width: 600, height: 300 }; // smaller than the GIF, so that its lettering comes out large
const LAST_FRAME = 2000; // milliseconds

async function image(root, panel) {
  const src = panel.kind === "plot" ? await plotStill(root, panel, PLOT) : pictureImage(panel);
  const loaded = element("img", { src });
  await loaded.decode();
  return loaded;
}

// The title, the figure as large as fits, and the caption under it.
function paint(pen, title, figure, lines) {
  const { width, height } = pen.canvas;
  const room = height - LINE * (lines.length + 1) - 2 * MARGIN;
  const scale = Math.min(width / figure.width, room / figure.height);
  const [across, down] = [figure.width * scale, figure.height * scale];
  const write = (text, top) => pen.fillText(text, MARGIN, top, width - 2 * MARGIN);
  pen.fillStyle = "white";
  pen.fillRect(0, 0, width, height);
  pen.drawImage(figure, (width - across) / 2, MARGIN + LINE + (room - down) / 2, across, down);
  Object.assign(pen, { fillStyle: "black", textBaseline: "top", font: "bold 20px sans-serif" });
  write(title, MARGIN);
  pen.font = "20px monospace";
  for (const [at, line] of lines.entries()) write(line, MARGIN + room + LINE * (at + 1));
}

async function record(root, report) {
  const { frames, delay } = await live.film(root.data.id);
  const { GIFEncoder, quantize, applyPalette } = await import("../vendor/gifenc.js");
  const shape = root.panel.kind === "plot" ? PLOT : root.body.getBoundingClientRect();
  const figureHeight = Math.round((WIDTH * shape.height) / shape.width);
  const height = figureHeight + LINE * (frames[0].caption.length + 1) + 2 * MARGIN;
  const pen = element("canvas", { width: WIDTH, height }).getContext("2d", { willReadFrequently: true });
  const gif = GIFEncoder();
  for (const [at, { panel, caption }] of frames.entries()) {
    report(at / frames.length);
    paint(pen, panel.title, await image(root, panel), caption);
    const pixels = pen.getImageData(0, 0, WIDTH, height).data;
    const palette = quantize(pixels, 256);
    const shownFor = at === frames.length - 1 ? LAST_FRAME : delay;
    gif.writeFrame(applyPalette(pixels, palette), WIDTH, height, { palette, delay: shownFor });
  }
  gif.finish();
  return new Blob([gif.bytes()], { type: "image/gif" });
}

export function gifButton(root) {
  const control = button(SAVE, "Save the frames so far as a GIF", async () => {
    control.disabled = true;
    try {
      const gif = await record(root, (share) => setText(control, `${Math.round(100 * share)}%`));
      saveBlob(root.panel.title, "gif", gif);
    } catch (problem) {
      root.note.textContent = `No GIF was made. ${problem.message}`;
    }
    Object.assign(control, { disabled: false, textContent: SAVE });
  });
  return control;
}
