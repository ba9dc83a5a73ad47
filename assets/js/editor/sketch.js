// A drawn machine, and the edits that can be made to it. Each edit returns a new sketch, so undo is a list of them.
// A state is { name, output, place }, and the first is the start. An edge is { from, input, output, to, locked },
// whose ends are states' numbers. engines/fsm/model/sketch.py has the form that the server keeps.
// The page's script says what the machine's kind is like: { name, outputsOnStates, accepts }.
export const ACCEPT = "accept";
export const REJECT = "reject";

export function fromContent({ kind, states, outputs = [], edges = [], locked = [], private: isPrivate = false }) {
  const isLocked = (source, input) => locked.some(([state, symbol]) => state === source && symbol === input);
  return {
    kind,
    isPrivate,
    states: states.map((name, number) => ({ name, output: outputs[number] ?? null })),
    edges: edges.map(([source, input, output, target]) => ({
      from: states.indexOf(source),
      input,
      output,
      to: states.indexOf(target),
      locked: isLocked(source, input),
    })),
  };
}

export function toContent({ kind, isPrivate, states, edges }) {
  const names = states.map(({ name }) => name);
  return {
    kind: kind.name,
    private: isPrivate,
    states: names,
    outputs: kind.outputsOnStates ? states.map(({ output }) => output) : [],
    edges: edges.map(({ from, input, output, to }) => [names[from], input, output, names[to]]),
    locked: edges.filter(({ locked }) => locked).map(({ from, input }) => [names[from], input]),
  };
}

export function edgeAt(sketch, from, input) {
  return sketch.edges.find((edge) => edge.from === from && edge.input === input);
}

// The output that follows `output` in the alphabet, going round.
export function nextOutput(outputs, output) {
  return outputs[(outputs.indexOf(output) + 1) % outputs.length] ?? null;
}

// A, B, ... Z, AA, AB, ...
function letters(number) {
  const last = String.fromCharCode("A".charCodeAt(0) + (number % 26));
  return number < 26 ? last : letters(Math.floor(number / 26) - 1) + last;
}

// Where states have outputs, the new one rejects, or else gives `firstOutput`.
export function addState(sketch, firstOutput) {
  const output = sketch.kind.accepts ? REJECT : sketch.kind.outputsOnStates ? firstOutput : null;
  let number = 0;
  while (sketch.states.some(({ name }) => name === letters(number))) number += 1;
  return { ...sketch, states: [...sketch.states, { name: letters(number), output }] };
}

export function changeState(sketch, number, changes) {
  return { ...sketch, states: sketch.states.map((state, at) => (at === number ? { ...state, ...changes } : state)) };
}

// Keeps the states with these numbers, in this order, and the edges among them.
function keepStates(sketch, numbers) {
  const renumbered = sketch.edges.map((edge) => ({
    ...edge,
    from: numbers.indexOf(edge.from),
    to: numbers.indexOf(edge.to),
  }));
  return {
    ...sketch,
    states: numbers.map((number) => sketch.states[number]),
    edges: renumbered.filter(({ from, to }) => from >= 0 && to >= 0),
  };
}

function otherStates(sketch, number) {
  return [...sketch.states.keys()].filter((other) => other !== number);
}

export function removeState(sketch, number) {
  return keepStates(sketch, otherStates(sketch, number));
}

export function startIn(sketch, number) {
  return keepStates(sketch, [number, ...otherStates(sketch, number)]);
}

export function removeEdge(sketch, from, input) {
  const removed = edgeAt(sketch, from, input);
  return { ...sketch, edges: sketch.edges.filter((edge) => edge !== removed) };
}

export function changeEdge(sketch, from, input, changes) {
  const changed = edgeAt(sketch, from, input);
  return { ...sketch, edges: sketch.edges.map((edge) => (edge === changed ? { ...edge, ...changes } : edge)) };
}

// Sends an edge to another state. One that is not drawn yet begins with `firstOutput`.
export function connect(sketch, from, input, to, firstOutput) {
  if (edgeAt(sketch, from, input)) return changeEdge(sketch, from, input, { to });
  const output = sketch.kind.outputsOnStates ? null : firstOutput;
  return { ...sketch, edges: [...sketch.edges, { from, input, output, to, locked: false }] };
}
