// What the server says outside any run: that the tab is waiting for memory, or what it had to drop.
import { button, element, setText } from "./dom.js";

let banner, words, close, noticed = "";

// Only a notice can be dismissed. A wait ends by itself. A new notice has the page drawn again, without what is gone.
export function announce({ wait, notice }, dismiss) {
  if (!banner) {
    words = element("span");
    close = button("OK", "Dismiss", dismiss);
    banner = document.body.appendChild(element("div", { className: "lab-banner", role: "status" }, words, close));
  }
  setText(words, wait ? `${wait}…` : notice);
  banner.hidden = !(wait || notice);
  close.hidden = Boolean(wait);
  if (notice && notice !== noticed) dispatchEvent(new Event("lab-notice"));
  noticed = notice;
}
