import { deepEqual, equal } from "node:assert/strict";
import { test } from "node:test";
import { Axis, drawAxes } from "../../assets/js/chart/axes.js";

const axis = (spec, values = [], edges = []) => new Axis(spec, { values, edges });
const texts = (spec, count) =>
  axis(spec)
    .ticks(count)
    .map(([, text]) => text);

test("a range leaves 6% of room around values, and none beyond an edge", () => {
  deepEqual(axis({}, [0, 40, 100]).range, [-6, 106]);
  deepEqual(axis({}, [20, 100], [0]).range, [0, 106]);
  deepEqual(axis({}, [], [-0.5, 2.5]).range, [-0.5, 2.5]);
  deepEqual(axis({ rangemode: "tozero" }, [50, 100]).range, [0, 106]);
  deepEqual(axis({ autorange: "reversed" }, [], [-0.5, 2.5]).range, [2.5, -0.5]);
  deepEqual(axis({ range: [3, 4] }, [0, 100]).range, [3, 4]);
});

test("one value, or none, still gives a range", () => {
  deepEqual(axis({}, [7, 7]).range, [6.5, 7.5]);
  deepEqual(axis({}, []).range, [0, 1]);
  deepEqual(axis({}, [NaN, Infinity]).range, [0, 1]);
});

test("a logarithmic range is in whole powers of ten, and leaves zero out", () => {
  deepEqual(axis({ type: "log" }, [0, 0.003, 20]).range, [-3, 2]);
});

test("a held range only grows", () => {
  const held = axis({ range: [2, 5] });
  held.hold([3, 9]);
  deepEqual(held.range, [2, 9]);
});

test("values become pixels and back", () => {
  const upward = axis({ range: [10, 20] });
  upward.place(300, 100);
  deepEqual([upward.pixel(10), upward.pixel(12.5), upward.pixel(20)], [300, 250, 100]);
  equal(upward.reading(250), 12.5);
  const log = axis({ type: "log", range: [-2, 2] });
  log.place(0, 400);
  equal(log.pixel(10), 300);
  equal(log.reading(300), 1);
});

test("ticks are 1, 2 or 5 times a power of ten apart", () => {
  deepEqual(texts({ range: [0, 4] }, 4), ["0", "1", "2", "3", "4"]);
  deepEqual(texts({ range: [-6, 106] }, 6), ["0", "20", "40", "60", "80", "100"]);
  deepEqual(texts({ range: [-7, 7] }, 4), ["-5", "0", "5"]);
  deepEqual(texts({ range: [0.1, 0.4] }, 2), ["0.2", "0.4"]);
  deepEqual(texts({ range: [3, 0], dtick: 1 }, 2), ["0", "1", "2", "3"]);
});

test("ticks are written as thousands, per cents or powers", () => {
  deepEqual(texts({ range: [0, 9000] }, 2), ["0", "5000"]);
  deepEqual(texts({ range: [0, 1_000_000] }, 2), ["0", "500k", "1M"]);
  deepEqual(texts({ range: [0.5, 1], tickformat: ".0%" }, 3), ["60%", "80%", "100%"]);
  deepEqual(texts({ type: "log", range: [-12, 4] }, 4), ["10⁻¹²", "10⁻⁸", "10⁻⁴", "1", "10⁴"]);
});

test("named ticks are plain text, and only those in the range", () => {
  const named = axis({ range: [1.5, -0.5], tickvals: [0, 1, 2], ticktext: ["<b>01</b>", "&lt;a&gt; &amp;lt;", "far"] });
  deepEqual(named.ticks(9).flat(), [0, "01", 1, "<a> &lt;"]);
});

// Draws with letters 5 pixels wide, and returns the frame and what was written.
function drawn(xaxis, yaxis) {
  const written = [];
  const own = { measureText: (text) => ({ width: 5 * text.length }), fillText: (text) => written.push(text) };
  const pen = new Proxy(own, { get: (_, name) => own[name] ?? (() => {}) });
  const frame = drawAxes(pen, { xaxis, yaxis }, { width: 200, height: 100, size: 10, font: "serif", top: 8 });
  return { frame, written: written.filter(Boolean) };
}

test("the frame leaves room for the lettering", () => {
  const { frame, written } = drawn(axis({ range: [0, 2], title: { text: "step" } }), axis({ range: [0, 10] }));
  deepEqual(frame, { left: 30, right: 187, top: 8, bottom: 68 });
  deepEqual(written, ["0", "1", "2", "0", "5", "10", "step"]);
});

test("a name that would take over two fifths of the width is cut", () => {
  const names = axis({ range: [-1, 1], tickvals: [0], ticktext: ["abcdefghijklmnopqrstuvwxyz"] });
  const { frame, written } = drawn(axis({ range: [0, 2] }), names);
  equal(frame.left, 88);
  equal(written.at(-1), "abcdefghijklmno…");
});
