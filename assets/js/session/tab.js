// This tab's key to what the server keeps for it. It never enters the address.
// It lies in sessionStorage only while the page is away, because a duplicated tab gets a copy of that storage.
const NAME = "statelab-key";

function take() {
  try {
    const stored = JSON.parse(sessionStorage.getItem(NAME));
    sessionStorage.removeItem(NAME);
    return stored;
  } catch {
    return null; // the browser forbids storage, so a reload starts afresh
  }
}

// `has` counts what the server keeps, and names none of it.
export let { key, has } = take() ?? { key: "", has: "" };

// The cookie holds no secret. It tells the server that this browser's tabs are worth asking for a key.
export function keep(newKey, nowHas, cookie) {
  [key, has] = [newKey, nowHas];
  // biome-ignore lint/suspicious/noDocumentCookie: cookieStore needs HTTPS, which a classroom may lack
  document.cookie = `${cookie}=1; path=/; SameSite=Lax`;
}

function leave() {
  try {
    sessionStorage.setItem(NAME, JSON.stringify({ key, has }));
  } catch {
    // as above
  }
}

addEventListener("pagehide", leave);
addEventListener("pageshow", ({ persisted }) => persisted && take());

// A browser that is short of memory freezes a tab, and may then discard its page without another word.
document.addEventListener("freeze", leave);
document.addEventListener("resume", take);
