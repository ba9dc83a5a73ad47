// The machine editor: a toolbar, a diagram and a form around one sketch. Each edit is drawn at once, and then sent.
import { button, element } from "../dom.js";
import { drawSketch, fit, shape } from "./diagram.js";
import { drawForm } from "./form.js";
import { listen } from "./gestures.js";
import { addState, changeState, fromContent, removeState, toContent } from "./sketch.js";

const HINT = "Drag a label onto a state. Click a state to rename it.";
const HINTS = {
  mealy: `${HINT} Click a label to change its output.`,
  moore: `${HINT} Double-click it to change its output.`,
  acceptor: `${HINT} Double-click it to accept or reject.`,
};

// By editor. They outlast the editor itself, so that undo still works after a run.
const histories = new Map();

const spelled = (sketch) => JSON.stringify(toContent(sketch));

export class Editor {
  constructor(root) {
    this.root = root;
    this.go = button("", "", () => this.send(true));
    this.go.className = "lab-primary";
    this.adder = button("+ State", "Add a state", () => this.addState());
    this.undoer = button("↶ Undo", "Undo", () => this.travel(this.history.past, this.history.future));
    this.redoer = button("↷ Redo", "Redo", () => this.travel(this.history.future, this.history.past));
    const clear = button("Blank page", "Blank page", () => this.edit(this.blank, 0));
    this.hint = element("span", { className: "lab-hint", role: "status" });
    this.svg = shape("svg", { role: "group", "aria-label": "Your machine" });
    this.form = element("div", { className: "lab-form", role: "group", ariaLabel: "The selected state" });
    root.append(
      element("div", { className: "lab-controls" }, this.go, this.adder, this.undoer, this.redoer, clear, this.hint),
      element("div", { className: "lab-desk" }, this.svg, this.form),
    );
    listen(this.svg, this);
    root.onkeydown = (event) => this.shortcut(event);
  }

  // The page's sketch is taken only with a new `revision`. Otherwise it is an echo, and may be behind the edits.
  page({ data, setTriggerValue }) {
    this.tell = setTriggerValue;
    const { sketch, ...setup } = data;
    this.echo = sketch;
    if (JSON.stringify(setup) === this.setup) return;
    this.setup = JSON.stringify(setup);
    const { id, revision, action, alphabet, colours, hasLocks, mostStates } = data;
    Object.assign(this, { alphabet, colours, hasLocks, mostStates, blank: fromContent(data.blank), selected: 0 });
    Object.assign(this.go, { textContent: action, ariaLabel: action, title: action, hidden: !action });

    if (!histories.has(id)) histories.set(id, { past: [], future: [] });
    const history = (this.history = histories.get(id));
    const given = fromContent(sketch);
    if (!history.now) history.now = given;
    else if (history.revision !== revision && spelled(history.now) !== spelled(given)) this.remember(given);
    history.revision = revision;
    this.draw();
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

  resend() {
    if (spelled(this.sketch) !== spelled(fromContent(this.echo))) this.send();
  }

  shortcut(event) {
    const key = event.key.toLowerCase();
    if (!(event.ctrlKey || event.metaKey) || !["z", "y"].includes(key) || event.target.type === "text") return;
    event.preventDefault();
    (key === "y" || event.shiftKey ? this.redoer : this.undoer).click();
  }

  addState() {
    const output = { mealy: null, moore: this.firstOutput, acceptor: "reject" }[this.sketch.kind];
    this.edit(addState(this.sketch, output), this.sketch.states.length);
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
    const focused = this.root.contains(document.activeElement) ? document.activeElement : null;
    if (focused?.type === "text") focused.blur(); // a half-typed name counts
    this.selected = state;
    this.draw();
    const wanted = focus ?? focused?.dataset.focus;
    const control = [...this.root.querySelectorAll("[data-focus]")].find(({ dataset }) => dataset.focus === wanted);
    control?.focus({ preventScroll: true });
    if (focus === "name") control.select();
  }

  drawDiagram() {
    const sketch = (this.sketch = this.history.now);
    const written = [...sketch.edges, ...sketch.states].map(({ output }) => output).filter((output) => output !== null);
    this.inputs = [...new Set([...this.alphabet.inputs, ...sketch.edges.map(({ input }) => input)])];
    this.outputs = [...new Set([...this.alphabet.outputs, ...written])];
    this.firstOutput = this.outputs[0] ?? null;
    this.hint.textContent = HINTS[sketch.kind];
    this.adder.disabled = sketch.states.length >= this.mostStates;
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
