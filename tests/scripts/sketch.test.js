import { deepEqual, equal } from "node:assert/strict";
import { test } from "node:test";
import * as edits from "../../assets/js/editor/sketch.js";

const { fromContent, toContent } = edits;

// The scripts go by what a kind is like, so any names will do.
const WRITER = { name: "writer", outputsOnStates: false, accepts: false };
const LABELLER = { name: "labeller", outputsOnStates: true, accepts: false };
const JUDGE = { name: "judge", outputsOnStates: true, accepts: true };

const CONTENT = {
  kind: "writer",
  private: true,
  states: ["A", "B", "C"],
  outputs: [],
  edges: [
    ["A", "0", "x", "B"],
    ["B", "0", "y", "C"],
    ["C", "1", null, "A"],
  ],
  locked: [["B", "0"]],
};
const ring = () => fromContent({ ...CONTENT, kind: WRITER });
const one = (kind, outputs) => fromContent({ kind, states: ["A"], outputs });
const names = (sketch) => toContent(sketch).states;

// Such as "A 0/x B", with a "!" for a lock.
function edges(sketch) {
  const { edges, locked } = toContent(sketch);
  const lock = (cell) => (locked.map(String).includes(String(cell)) ? "!" : "");
  return edges.map(([from, input, output, to]) => `${from} ${input}/${output} ${to}${lock([from, input])}`);
}

test("a sketch goes back to the server as it came", () => {
  deepEqual(toContent(ring()), CONTENT);
  deepEqual(ring().edges[1], { from: 1, input: "0", output: "y", to: 2, locked: true });
  const text = '{"kind":"judge","private":false,"states":["A"],"outputs":["accept"],"edges":[],"locked":[]}';
  equal(JSON.stringify(toContent(one(JUDGE, ["accept"]))), text);
});

test("a new state takes the first free name", () => {
  deepEqual(names(edits.addState(ring(), "x")), ["A", "B", "C", "D"]);
  deepEqual(names(edits.addState(edits.removeState(ring(), 1), "x")), ["A", "C", "B"]);
  let many = one(WRITER);
  for (let added = 0; added < 52; added++) many = edits.addState(many, "x");
  deepEqual(
    [25, 26, 27, 52].map((number) => names(many)[number]),
    ["Z", "AA", "AB", "BA"],
  );
});

test("a new state or edge has an output only where its kind has them", () => {
  const grown = (sketch) => edits.connect(edits.addState(sketch, "x"), 0, "0", 1, "x");
  const outputs = ({ states, edges }) => [states[1].output, edges[0].output];
  deepEqual(outputs(grown(one(WRITER))), [null, "x"]);
  deepEqual(outputs(grown(one(LABELLER, ["y"]))), ["x", null]);
  deepEqual(outputs(grown(one(JUDGE, ["accept"]))), ["reject", null]);
});

test("edges and locks follow a state that is renamed", () => {
  deepEqual(edges(edits.changeState(ring(), 1, { name: "odd" })), ["A 0/x odd", "odd 0/y C!", "C 1/null A"]);
});

test("a state is removed with the edges into it and out of it", () => {
  deepEqual(edges(edits.removeState(ring(), 0)), ["B 0/y C!"]);
  deepEqual(edges(edits.removeState(ring(), 1)), ["C 1/null A"]);
});

test("another start changes the order of the states, and no edge", () => {
  const started = edits.startIn(ring(), 2);
  deepEqual(names(started), ["C", "A", "B"]);
  deepEqual(edges(started), ["A 0/x B", "B 0/y C!", "C 1/null A"]);
});

test("an edge that is sent elsewhere keeps its output and its lock", () => {
  deepEqual(edges(edits.connect(ring(), 1, "0", 1, "x")), ["A 0/x B", "B 0/y B!", "C 1/null A"]);
});

test("an edge is changed or removed alone", () => {
  const changed = edits.changeEdge(ring(), 0, "0", { output: "z", locked: true });
  deepEqual(edges(changed), ["A 0/z B!", "B 0/y C!", "C 1/null A"]);
  deepEqual(edges(edits.removeEdge(ring(), 1, "0")), ["A 0/x B", "C 1/null A"]);
  deepEqual(edges(edits.removeEdge(ring(), 1, "1")), edges(ring()));
});

test("outputs go round", () => {
  deepEqual(
    [null, "x", "y"].map((output) => edits.nextOutput(["x", "y"], output)),
    ["x", "y", "x"],
  );
  equal(edits.nextOutput([], null), null);
});

test("no edit changes the sketch that it was given, which undo relies on", () => {
  const before = ring();
  edits.addState(before, "x");
  edits.changeState(before, 0, { name: "Z" });
  edits.removeState(before, 0);
  edits.startIn(before, 1);
  edits.connect(before, 0, "1", 2, "x");
  edits.changeEdge(before, 0, "0", { to: 0 });
  edits.removeEdge(before, 0, "0");
  deepEqual(before, ring());
});
