// Entry point for every Statelab component. Streamlit calls `mount` again whenever a component's data changes.
import { showAddress } from "./session/address.js";
import { Clicks } from "./panels/clicks.js";
import { Pad } from "./controls/pad.js";
import { Editor } from "./editor/editor.js";
import { draw } from "./panels/panel.js";
import "./panels/pointing.js";
import { Replay } from "./panels/replay.js";
import { Slider } from "./controls/slider.js";
import { Transport } from "./controls/transport.js";
import * as connection from "./session/connection.js";
import * as copy from "./session/copy.js";
import * as live from "./session/live.js";
import * as tab from "./session/tab.js";

const mounts = {
  tab({ data, setStateValue }, root) {
    connection.speakThrough((answer) => setStateValue("answer", answer));
    if (data.asks && !root.answered) connection.answer();
    root.answered = true;
  },
  "hand-back"() {
    copy.handBack(tab.key);
  },
  shell({ data, setTriggerValue }, root) {
    if (!root.rerun) addEventListener("lab-notice", () => root.isConnected && root.rerun());
    root.rerun = () => setTriggerValue("noticed", true);
    tab.keep(data.token, data.has, data.cookie);
    copy.keep(data.token, data.copy);
    live.connect(data.token);
    showAddress(data.query);
    document.documentElement.classList.toggle("lab-present", data.present);
    connection.hearOfPage(data.returns);
    if (!import.meta.url.endsWith(data.script)) location.reload(); // the server was upgraded, and has the tab's work again
  },
  replay({ data }, root) {
    root.replay ??= new Replay(root, JSON.parse(data.recording), data.height);
  },
  transport(component, root) {
    root.transport ??= new Transport(root, component.data.batch);
    root.transport.page(component);
  },
  slider(component, root) {
    root.slider ??= new Slider(root, component.data);
    root.slider.page(component);
  },
  pad({ setTriggerValue }, root) {
    root.pad ??= new Pad(root);
    root.pad.ondrawn = (drawing) => setTriggerValue("drawn", drawing);
  },
  editor(component, root) {
    root.editor ??= new Editor(root);
    root.editor.page(component);
  },
  panel({ data, setTriggerValue }, root) {
    root.style.height = data.height ? `${data.height}px` : "";
    root.dataset.panel = data.id;
    root.onpick = (value) => setTriggerValue("picked", value);
    if (data.clicksHeard !== undefined) (root.clicks ??= new Clicks()).page(data.clicksHeard, root.onpick);
    root.film = data.film && (() => live.film(data.id));
    if (data.panel) draw(root, JSON.parse(data.panel));
    else live.watch(data.id, root);
  },
};

// What was drawn, slid or clicked while the connection was down.
addEventListener("lab-back", () => {
  for (const { editor, slider, pad, clicks } of document.querySelectorAll(".lab")) (editor ?? slider ?? pad ?? clicks)?.resend();
});

export function mount(component) {
  const { parentElement, data } = component;
  let root = parentElement.querySelector(":scope > .lab");
  if (!root) {
    root = parentElement.appendChild(document.createElement("div"));
    root.className = `lab lab-${data.role}`;
  }
  mounts[data.role](component, root);
}
