// The address bar, and the browser's Back and Forward buttons.

let isLeaving = false; // the address is by now another entry's, which this page must not write over

// Replacing, not pushing, keeps the Back button from stepping through every setting.
export function showAddress(query) {
  if (isLeaving) return;
  history.replaceState({ ...history.state, shown: true }, "", location.pathname + (query ? `?${query}` : ""));
}

// On its way to another page, Streamlit adds an entry for the old page without its settings.
// Only an entry that a page has shown is kept.
const pushState = history.pushState.bind(history);
history.pushState = (...entry) => (history.state?.shown ? pushState(...entry) : history.replaceState(...entry));

// An entry is opened as any link is, with its settings and its step of a lesson.
// The tab's key survives the reload, and so do its runs and data sets.
function reopen(event) {
  event.stopImmediatePropagation();
  isLeaving = true;
  location.reload();
}
addEventListener("popstate", reopen, { capture: true });
