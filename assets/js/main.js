// Entry point for every Statelab component. Streamlit calls `mount` again whenever a component's data changes.
// panels/ draws figures, with chart/ for those on a canvas. session/ talks to the server, and keeps the tab's work.
import { Pad } from "./controls/pad.js";
import { Slider } from "./controls/slider.js";
import { Transport } from "./controls/transport.js";
import { Editor } from "./editor/editor.js";
import { PanelElement } from "./panels/panel.js";
import { Replay } from "./panels/replay.js";
import { HandBack, Shell, Tab } from "./session/shell.js";

const ROLES = {
  tab: Tab,
  "hand-back": HandBack,
  shell: Shell,
  replay: Replay,
  transport: Transport,
  slider: Slider,
  pad: Pad,
  editor: Editor,
  panel: PanelElement,
};
for (const [role, Role] of Object.entries(ROLES)) customElements.define(`lab-${role}`, Role);

export function mount(streamlit) {
  const { parentElement, data, setTriggerValue } = streamlit;
  const component =
    parentElement.querySelector(":scope > .lab") ?? parentElement.appendChild(new ROLES[data.role](data));
  component.classList.add("lab", `lab-${data.role}`);
  component.data = data;
  component.tell = setTriggerValue;
  component.hearPage(streamlit);
}
