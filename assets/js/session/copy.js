// This tab's copy of its work, from which a server that has restarted or forgotten the tab gets it all back.
// It lives in this page's memory alone, and so ends with the tab. statelab/web/state/tab_copy.py describes it.
const RETRY = 2000; // milliseconds
const NOT_AWAITED = 404;
const TOO_LARGE = 413;

const parts = new Map();
let index = null;
let wanted = [];
let handingBack = Promise.resolve();
export let isFetching = false;

const address = (token, part) => new URL(`../../copy/${token}/${part}`, import.meta.url);

export const isHeld = () => index !== null;

// Each run of the page's script names the parts. One that fails to come is asked for again after the next run.
export async function keep(token, copy) {
  index = copy.index;
  wanted = copy.parts.filter((part) => !parts.has(part));
  const named = new Set(copy.parts);
  for (const part of parts.keys()) if (!named.has(part)) parts.delete(part);
  if (isFetching) return;
  isFetching = true;
  while (wanted.length) await fetchPart(token, wanted.shift()).catch(() => {});
  isFetching = false;
}

async function fetchPart(token, part) {
  if (parts.has(part)) return;
  const response = await fetch(address(token, part));
  if (response.ok) parts.set(part, await response.blob());
}

// A failure on the way is tried again. Too large is final, and so is a server that is not waiting for the copy.
async function put(token, part, body) {
  for (;;) {
    const { ok, status } = await fetch(address(token, part), { method: "PUT", body }).catch(() => Response.error());
    if (ok || status === TOO_LARGE || status === NOT_AWAITED) return status;
    await new Promise((resume) => setTimeout(resume, RETRY));
  }
}

// The index goes last. The server then names whatever it lacks; an empty index tells it to wait no longer.
export function handBack(token) {
  handingBack = handingBack.then(async () => {
    for (const [part, content] of [...parts]) if ((await put(token, part, content)) === NOT_AWAITED) return;
    if ((await put(token, "index", index)) === TOO_LARGE) await put(token, "index", "");
  });
}
