import { deepEqual, equal, ok } from "node:assert/strict";
import { test } from "node:test";
import { place } from "../../assets/js/chart/labels.js";

const FRAME = { left: 40, right: 340, top: 10, bottom: 210 };
const name = (x, y, more = {}) => ({ x, y, width: 60, height: 15, ...more });
const apart = (one, other) =>
  one.right <= other.left || other.right <= one.left || one.bottom <= other.top || other.bottom <= one.top;

test("names keep inside the frame, and clear of each other and of an obstacle", () => {
  const obstacle = { left: 100, right: 190, top: 60, bottom: 90 };
  for (const spread of [0, 1, 7, 23]) {
    const names = Array.from({ length: 30 }, (_, at) =>
      name(50 + ((at * spread * 5) % 280), 20 + ((at * spread) % 180)),
    );
    const boxes = place(names, FRAME, [obstacle]).map(({ box }) => box);
    ok(boxes.length >= 3);
    for (const [at, box] of boxes.entries()) {
      ok(box.left >= 40 && box.right <= 340 && box.top >= 10 && box.bottom <= 210);
      ok([obstacle, ...boxes.slice(0, at)].every((other) => apart(box, other)));
    }
  }
});

test("the first name stands right beside its point, and one out of view gets no place", () => {
  const [{ box }, ...others] = place([name(400, 100), name(100, 100)], FRAME);
  deepEqual(box, { left: 106, right: 166, top: 92.5, bottom: 107.5, hasLine: false });
  equal(others.length, 0);
});

test("in a crowd a name moves away on a line, and a spare one is left out", () => {
  const crowd = (more) => Array.from({ length: 10 }, () => name(190, 100, more));
  equal(place(crowd({}), FRAME).length, 10);
  ok(place(crowd({ isSpare: true }), FRAME).every(({ box }) => !box.hasLine));
});

test("a name stays on its point's side of the guide lines", () => {
  const crowd = Array.from({ length: 6 }, () => name(185, 95));
  const placed = place(crowd, FRAME, [], { xs: [190], ys: [100] });
  ok(placed.length > 2 && placed.every(({ box }) => box.right <= 190 && box.bottom <= 100));
});
