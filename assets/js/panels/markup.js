// HTML that the server has escaped. A click on something with data-pick is sent to the page's script,
// and so is the text in a form's one box, under the name in data-field. One on data-command goes to the run.
import { dataAt } from "../dom.js";
import * as live from "../session/live.js";

export class Markup {
  // Scrolled parts stay scrolled. Their places are noted as they move, since asking for them would force a layout.
  places = new Map();

  /** @param {import("./panel.js").PanelElement} root */
  constructor(root) {
    this.root = root;
    if (root.style.height) root.body.tabIndex = 0; // it may scroll
    root.body.addEventListener("scroll", (event) => this.notePlace(event.target), { capture: true });
    root.body.onclick = (event) => {
      const picked = dataAt(event, "pick");
      if (picked !== undefined) root.pick(JSON.parse(picked));
      const command = dataAt(event, "command");
      if (command) live.command(command);
    };
    root.body.onsubmit = (event) => {
      event.preventDefault();
      root.pick({ [dataAt(event, "field")]: root.body.querySelector("input").value });
    };
  }

  scrollers() {
    return [...this.root.body.querySelectorAll(".lab-scroll")];
  }

  notePlace(node) {
    this.places.set(this.scrollers().indexOf(node), { scrollLeft: node.scrollLeft, scrollTop: node.scrollTop });
  }

  draw() {
    this.root.body.innerHTML = this.root.panel.html;
    for (const [index, place] of this.places) Object.assign(this.scrollers()[index] ?? {}, place);
  }
}
