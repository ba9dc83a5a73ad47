// All that the scripts know of Streamlit's own markup, which is no public interface.
// If a release changes it, `app` is null, and connection.js goes by the live connection alone.
const CONNECTION = "data-test-connection-state";

/** @type {HTMLElement | null} The element around all of Streamlit's widgets. */
export const app = document.querySelector(`[${CONNECTION}=CONNECTED]`);

export function watchConnection(hear) {
  const observer = new MutationObserver(() => hear(app.getAttribute(CONNECTION) === "CONNECTED"));
  if (app) observer.observe(app, { attributeFilter: [CONNECTION] });
}

// Otherwise it cannot be used until an open dialog of Streamlit's is closed.
export function keepAboveDialogs(node) {
  node.dataset.reactAriaTopLayer = true;
}
