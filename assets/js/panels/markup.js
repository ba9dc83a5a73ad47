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

  // In a recording, no page would hear a click. Buttons in a heading go, and the others leave their words.
  dropButtons() {
    for (const button of this.root.body.querySelectorAll("button[data-pick]")) {
      button.replaceWith(...(button.closest(".lab-head") ? [] : button.childNodes));
    }
  }

  draw() {
    this.root.body.innerHTML = this.root.panel.html;
    if (!this.root.tell) this.dropButtons();
    for (const [index, place] of this.places) Object.assign(this.scrollers()[index] ?? {}, place);
  }
}
