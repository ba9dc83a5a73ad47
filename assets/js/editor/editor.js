// The machine editor: a toolbar, a diagram and a form around one sketch. Each edit is drawn at once, and then sent.
import { Component } from "../component.js";
import { button, controls, element, labelled, shape } from "../dom.js";
import { drawSketch, fit, PHONE } from "./diagram.js";
import { drawForm } from "./form.js";
import { listen } from "./gestures.js";
import { addState, changeState, fromContent, removeState, toContent } from "./sketch.js";

function hint({ outputsOnStates, accepts }) {
  const onStates = accepts ? "Double-click it to accept or reject." : "Double-click it to change its output.";
  const onOutputs = outputsOnStates ? onStates : "Click a label to change its output.";
  return `Drag a label onto a state. Click a state to rename it. ${onOutputs}`;
}

// By editor. They outlast the editor itself, so that undo still works after a run.
const histories = new Map();

const spelled = (sketch) => JSON.stringify(toContent(sketch));

export class Editor extends Component {
  go = button("", "", () => this.send(true), { className: "lab-primary" });
  adder = button("+ State", "Add a state", () => this.addState());
  undoer = button("↶ Undo", "Undo", () => this.travel(this.history.past, this.history.future));
  redoer = button("↷ Redo", "Redo", () => this.travel(this.history.future, this.history.past));
  minimiser = button("Minimise", "Minimise: merge the states that answer alike", () => this.minimise());
  hint = element("span", { className: "lab-hint", role: "status" });
  svg = shape("svg", { role: "group", "aria-label": "Your machine" });
  form = element("div", { className: "lab-form", role: "group", ariaLabel: "The selected state" });

  constructor() {
    super();
    const clear = button("Blank page", "Blank page", () => this.edit(fromContent(this.data.blank), 0));
    const desk = element("div", { className: "lab-desk" }, this.svg, this.form);
    this.append(controls(this.go, this.adder, this.undoer, this.redoer, this.minimiser, clear, this.hint), desk);
    listen(this.svg, this);
    this.onkeydown = (event) => this.shortcut(event);
  }

  // The page's sketch is taken only with a new `revision`. Otherwise it is an echo, and may be behind the edits.
  hearPage() {
    const { sketch, minimised, ...setup } = this.data;
    if (JSON.stringify(setup) === this.setup) return;
    this.setup = JSON.stringify(setup);
    const { id, revision, action } = setup;
    this.selected = 0;
    PHONE.onchange = () => this.drawDiagram();
    Object.assign(this.go, labelled(action), { hidden: !action });
    this.minimiser.hidden = !setup.mayMinimise;

    if (!histories.has(id)) histories.set(id, { past: [], future: [] });
    const history = histories.get(id);
    this.history = history;
    const given = fromContent(sketch);
    if (!history.now) history.now = given;
    else if (history.revision !== revision && spelled(history.now) !== spelled(given)) this.remember(given);
    history.revision = revision;
    this.draw();
    if (this.isMinimising && minimised) this.hint.textContent = minimised;
    this.isMinimising = false;
  }

  remember(sketch) {
    this.history.past.push(this.history.now);
    Object.assign(this.history, { now: sketch, future: [] });
  }

  edit(sketch, selected = this.selected, focus = undefined) {
    this.remember(sketch);
    this.select(selected, focus);
    this.send();
  }

  // Undo and redo: take a sketch from one list, and leave the present one on the other.
  travel(from, to) {
    if (!from.length) return;
    to.push(this.history.now);
    this.history.now = from.pop();
    this.select(Math.min(this.selected, this.history.now.states.length - 1));
    this.send();
  }

  send(pressed = false) {
    this.tell("edited", { text: spelled(this.sketch), pressed });
  }

  // The page's script does it, and sends back the smaller sketch with a line on what it did.
  minimise() {
    this.isMinimising = true;
    this.tell("edited", { text: spelled(this.sketch), pressed: false, minimise: true });
  }

  resend() {
    if (spelled(this.sketch) !== spelled(fromContent(this.data.sketch))) this.send();
  }

  shortcut(event) {
    const key = event.key.toLowerCase();
    if (!(event.ctrlKey || event.metaKey) || !["z", "y"].includes(key) || event.target.type === "text") return;
    event.preventDefault();
    (key === "y" || event.shiftKey ? this.redoer : this.undoer).click();
  }

  addState() {
    this.edit(addState(this.sketch, this.firstOutput), this.sketch.states.length);
  }

  removeState(state) {
    if (this.sketch.states.length > 1) this.edit(removeState(this.sketch, state), 0, "state-0");
  }

  // The form is left as it is, since a name is often finished by a click on one of its other controls.
  rename(state, name) {
    if (!name || this.sketch.states.some((other, number) => other.name === name && number !== state)) {
      this.hint.textContent = "Each state needs a name of its own.";
      return;
    }
    this.remember(changeState(this.sketch, state, { name }));
    this.drawDiagram();
    this.send();
  }

  select(state, focus) {
    /** @type {any} */
    const focused = this.contains(document.activeElement) ? document.activeElement : null;
    if (focused?.type === "text") focused.blur(); // a half-typed name counts
    this.selected = state;
    this.draw();
    /** @type {HTMLInputElement} */
    const control = this.querySelector(`[data-focus="${CSS.escape(focus ?? focused?.dataset.focus ?? "")}"]`);
    control?.focus({ preventScroll: true });
    if (focus === "name") control.select();
  }

  drawDiagram() {
    this.sketch = this.history.now;
    const { sketch } = this;
    const written = [...sketch.edges, ...sketch.states].map(({ output }) => output).filter((output) => output !== null);
    this.inputs = [...new Set([...this.data.alphabet.inputs, ...sketch.edges.map(({ input }) => input)])];
    this.outputs = [...new Set([...this.data.alphabet.outputs, ...written])];
    this.firstOutput = this.outputs[0] ?? null;
    this.hint.textContent = hint(sketch.kind);
    this.adder.disabled = sketch.states.length >= this.data.mostStates;
    this.undoer.disabled = !this.history.past.length;
    this.redoer.disabled = !this.history.future.length;
    drawSketch(this.svg, this);
    fit(this.svg);
  }

  draw() {
    this.drawDiagram();
    drawForm(this.form, this);
  }
}
