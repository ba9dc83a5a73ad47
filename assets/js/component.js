// The class of Statelab's own elements. `mount` in statelab/web/ui/component.py puts one on a page, by its role.

/** @type {Set<Component>} Those that are on the page now. */
export const mounted = new Set();

export class Component extends HTMLElement {
  /** @type {any} What the page's script gave this component when it last ran. */
  data = null;
  /** @type {(event: string, value: unknown) => void} Runs the page's script again, which gets the value. */
  tell = null;

  connectedCallback() {
    mounted.add(this);
  }

  disconnectedCallback() {
    mounted.delete(this);
  }

  // `data` is new.
  hearPage(_streamlit) {}

  // The run's status, or the server's notice, is new.
  hearStatus() {}
  hearNotice() {}

  // Tell the page's script again what was drawn, slid or clicked while the connection was down.
  resend() {}
}
