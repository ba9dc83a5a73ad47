// The form that downloads a figure for a paper or a slide. The server draws the file: see statelab/paper/.
import { button, element, saveBlob, setText } from "../dom.js";
import * as live from "../session/live.js";

const PICTURES = { pdf: "PDF", svg: "SVG", png: "PNG" };
const SIZES = { column: "One column (85 mm)", page: "Two columns (175 mm)", slide: "A slide", typed: "Another size" };

const options = (titles) => Object.entries(titles).map(([value, text]) => element("option", { value, text }));
const field = (name, control) => element("label", {}, element("span", {}, name), control);

function formats(panel) {
  const numbers = panel.kind === "plot" || panel.numbers ? { csv: "Its numbers (CSV)" } : {};
  return { ...PICTURES, ...numbers, ...(panel.arrays ? { npz: "Every literal's state (NumPy)" } : {}) };
}

class DownloadForm {
  format = element("select", { ariaLabel: "Format" });
  size = element("select", { ariaLabel: "Size" }, ...options(SIZES));
  width = element("input", { value: "120", size: 6 });
  height = element("input", { placeholder: "as needed", size: 6 });
  caption = element("input", { type: "checkbox" });
  save = element("button", { className: "lab-primary", textContent: "Download" });
  outcome = element("p", { role: "status" });

  /** @param {import("./panel.js").PanelElement} root */
  constructor(root) {
    this.root = root;
    this.format.append(...options(formats(root.panel)));
    this.typed = element("div", {}, field("Width in mm", this.width), field("Height in mm", this.height));
    const captioned = root.panel.what_to_see ? element("label", {}, this.caption, "With its caption") : "";
    this.ofPictures = element("div", {}, field("Size", this.size), this.typed, captioned);
    const form = element("form", {}, field("Format", this.format), this.ofPictures, this.save);
    form.onchange = () => this.showWhatApplies();
    form.onsubmit = (event) => {
      event.preventDefault();
      this.download();
    };
    const close = button("Close", "Close", () => this.dialog.close());
    form.append(" ", close, this.outcome);
    const heading = element("p", { className: "lab-title" }, root.panel.title);
    this.dialog = element("dialog", { className: "lab-download", ariaLabel: "Download this figure" }, heading, form);
    this.dialog.onclose = () => this.dialog.remove();
    this.showWhatApplies();
  }

  showWhatApplies() {
    this.ofPictures.hidden = !(this.format.value in PICTURES);
    this.typed.hidden = this.size.value !== "typed";
  }

  query() {
    const query = new URLSearchParams({ format: this.format.value });
    if (this.ofPictures.hidden) return query;
    query.set("width", this.typed.hidden ? this.size.value : this.width.value);
    if (!this.typed.hidden) query.set("height", this.height.value);
    if (this.caption.checked) query.set("caption", "1");
    for (const [axis, zoom] of Object.entries(this.root.zoom)) if (zoom.range) query.set(axis, zoom.range.join());
    return query;
  }

  // The form stays open if there is something to read: a fault, or advice on the size.
  async download() {
    const [{ data, panel }, suffix] = [this.root, this.format.value];
    this.save.disabled = true;
    setText(this.outcome, "Drawing…");
    try {
      const response = await live.figureFile(data.id, this.query());
      saveBlob(panel.title, suffix, await response.blob());
      const advice = response.headers.get("X-Advice");
      if (advice) setText(this.outcome, `Downloaded. ${advice}`);
      else this.dialog.close();
    } catch (problem) {
      setText(this.outcome, `Nothing was downloaded. ${problem.message}`);
    }
    this.save.disabled = false;
  }
}

export function downloadButton(root) {
  return button("Download…", "Download for a paper or a slide", () => {
    const { dialog } = new DownloadForm(root);
    root.append(dialog);
    dialog.showModal();
  });
}
