// This tab's key to what the server keeps for it. It never enters the address.
// It lies in sessionStorage only while the page is away, because a duplicated tab gets a copy of that storage.
const NAME = "statelab-key";

function take() {
  try {
    const stored = sessionStorage.getItem(NAME);
    sessionStorage.removeItem(NAME);
    return stored;
  } catch {
    return null; // the browser forbids storage, so a reload starts afresh
  }
}

export let key = take() ?? "";

// The cookie holds no secret. It tells the server that this browser's tabs are worth asking for a key.
export function keep(newKey, cookie) {
  key = newKey;
  document.cookie = `${cookie}=1; path=/; SameSite=Lax`;
}

addEventListener("pagehide", () => {
  try {
    sessionStorage.setItem(NAME, key);
  } catch {
    // as above
  }
});
addEventListener("pageshow", ({ persisted }) => persisted && take());
