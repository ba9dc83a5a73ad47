// The components that show nothing. statelab/web/shell.py and statelab/web/ui/arriving.py mount them.
import { Component } from "../component.js";
import { showAddress } from "./address.js";
import * as connection from "./connection.js";
import * as copy from "./copy.js";
import * as live from "./live.js";
import * as tab from "./tab.js";

// Each run of the page's script begins with it. A new session may ask whose tab this is.
export class Tab extends Component {
  isNew = true;

  hearPage({ setStateValue }) {
    connection.speakThrough((answer) => setStateValue("answer", answer));
    if (this.data.asks && this.isNew) connection.answer();
    this.isNew = false;
  }
}

export class HandBack extends Component {
  hearPage() {
    copy.handBack(tab.key);
  }
}

// Each run of the page's script ends with it.
export class Shell extends Component {
  hearPage() {
    const { data } = this;
    tab.keep(data.token, data.has, data.cookie);
    copy.keep(data.token, data.copy);
    live.connect(data.token);
    showAddress(data.query);
    document.documentElement.classList.toggle("lab-present", data.present);
    connection.hearOfPage(data.returns);
    // The server was upgraded, and has the tab's work again.
    if (!new URL("../main.js", import.meta.url).href.endsWith(data.script)) location.reload();
  }

  // The page is drawn again, without what is gone.
  hearNotice() {
    this.tell("noticed", true);
  }
}
