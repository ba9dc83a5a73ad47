// The selected state as ordinary controls, so that every edit can be made by keyboard.
import { button, controls, element } from "../dom.js";
import { ACCEPT, changeEdge, changeState, connect, edgeAt, REJECT, removeEdge, startIn } from "./sketch.js";

// `focus` names a control, so that it can have the focus again after the form is redrawn.
function named(focus, control) {
  control.dataset.focus = focus;
  return control;
}

// `options` are [value, text] pairs.
function menu(focus, ariaLabel, options, chosen, choose) {
  const select = element("select", { ariaLabel }, ...options.map(([, text]) => new Option(text)));
  select.selectedIndex = options.findIndex(([value]) => value === (chosen ?? null));
  select.onchange = () => choose(options[select.selectedIndex][0]);
  return named(focus, select);
}

function checkbox(focus, ariaLabel, checked, choose) {
  const box = element("input", { type: "checkbox", ariaLabel, checked, onchange: () => choose(box.checked) });
  return named(focus, box);
}

const outputOptions = ({ outputs }) => [[null, "?"], ...outputs.map((output) => [output, output])];

function nameBox(editor) {
  const box = element("input", { type: "text", value: editor.sketch.states[editor.selected].name, maxLength: 40 });
  const state = editor.selected;
  box.onchange = () => {
    editor.rename(state, box.value.trim());
    box.value = editor.sketch.states[state].name;
  };
  return element("label", {}, "State ", named("name", box));
}

function stateOutput(editor) {
  const { kind, states } = editor.sketch;
  const { output } = states[editor.selected];
  const give = (chosen) => editor.edit(changeState(editor.sketch, editor.selected, { output: chosen }));
  if (!kind.outputsOnStates) return "";
  if (!kind.accepts)
    return element("label", {}, "Output ", menu("output", "Output", outputOptions(editor), output, give));
  const box = checkbox("output", "Accepts", output === ACCEPT, (yes) => give(yes ? ACCEPT : REJECT));
  return element("label", {}, box, " Accepts");
}

function transitionRow(editor, input) {
  const from = editor.selected;
  const edge = edgeAt(editor.sketch, from, input);
  const change = (part) => (value) => editor.edit(changeEdge(editor.sketch, from, input, { [part]: value }));
  const send = (to) => {
    if (to === null) editor.edit(removeEdge(editor.sketch, from, input));
    else editor.edit(connect(editor.sketch, from, input, to, editor.firstOutput));
  };
  const targets = editor.sketch.states.map(({ name }, number) => [number, number === from ? "itself" : name]);
  const target = menu(`to-${input}`, `On ${input}, go to`, [[null, "–"], ...targets], edge?.to, send);
  const output = menu(`write-${input}`, `On ${input}, write`, outputOptions(editor), edge?.output, change("output"));
  const lock = checkbox(`lock-${input}`, `Lock ${input}`, Boolean(edge?.locked), change("locked"));
  output.disabled = lock.disabled = !edge;
  return { "Go to": target, Write: output, Lock: lock };
}

function transitionTable(editor) {
  const columns = ["Go to"];
  if (!editor.sketch.kind.outputsOnStates) columns.push("Write");
  if (editor.data.hasLocks) columns.push("Lock");
  const heading = element("tr", {}, ...["On", ...columns].map((title) => element("th", { scope: "col" }, title)));
  const rows = editor.inputs.map((input) => {
    const row = transitionRow(editor, input);
    const cells = columns.map((title) => element("td", {}, row[title]));
    return element("tr", {}, element("th", { scope: "row" }, input), ...cells);
  });
  return element("table", {}, element("thead", {}, heading), element("tbody", {}, ...rows));
}

export function drawForm(form, editor) {
  const makeStart = () => editor.edit(startIn(editor.sketch, editor.selected), 0, "name");
  const start = button("Start here", "Start here", makeStart);
  const remove = button("Remove state", "Remove state", () => editor.removeState(editor.selected));
  start.disabled = editor.selected === 0;
  remove.disabled = editor.sketch.states.length === 1;
  form.replaceChildren(
    controls(nameBox(editor), stateOutput(editor)),
    transitionTable(editor),
    controls(start, remove),
  );
}
