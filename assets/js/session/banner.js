// What is said outside any run: that the connection is lost, that the tab is waiting for memory, or what it has lost.
import { mounted } from "../component.js";
import { button, element, setText } from "../dom.js";
import { keepAboveDialogs } from "./streamlit.js";

let said = { wait: "", notice: "" };
let connection = "";
let dismiss;
let sendCode;

const words = element("span");
const close = button("OK", "Dismiss", () => dismiss());
const code = element("input", { ariaLabel: "Class code", autocomplete: "off", required: true, size: 14 });
const form = element("form", {}, code, element("button", { textContent: "Enter" }));
const banner = element("div", { className: "lab-banner", role: "status", hidden: true }, words, close, form);
keepAboveDialogs(banner);
document.body.append(banner);

code.oninput = () => code.setCustomValidity("");
form.onsubmit = async (event) => {
  event.preventDefault();
  if (await sendCode(code.value)) return form.reset();
  code.setCustomValidity("That is not this class's code.");
  code.reportValidity();
};

// Only a notice can be dismissed. The others end by themselves.
function show() {
  const passing = connection || (said.wait && `${said.wait}…`);
  setText(words, passing || said.notice);
  banner.hidden = !(passing || said.notice);
  close.hidden = Boolean(passing);
  form.hidden = !sendCode;
}

// The server's words.
export function announce(saidNow, dismissNow) {
  if (saidNow.notice && saidNow.notice !== said.notice) for (const component of mounted) component.hearNotice();
  [said, dismiss] = [saidNow, dismissNow];
  show();
}

// With `sendCodeNow`, it asks for the class code.
export function announceConnection(connectionNow, sendCodeNow) {
  [connection, sendCode] = [connectionNow, sendCodeNow];
  show();
}
