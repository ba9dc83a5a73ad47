// Losing the server, and coming back to it. A page has two connections: Streamlit's, and the live one.
// statelab/web/ui/arriving.py is the server's side.
import { mounted } from "../component.js";
import { announceConnection } from "./banner.js";
import * as copy from "./copy.js";
import { app, watchConnection } from "./streamlit.js";
import * as tab from "./tab.js";

const GRACE = 700; // milliseconds; a shorter break is not worth a word
const ASK_FOR_CODE = 2000; // milliseconds between looks at whether the server wants a new class code
const AWAY =
  "The connection to the server is lost. Keep this tab open: it holds your work, and will carry on by itself.";
const RETURNING = "Connected again. Bringing your work back…";
const NEW_CODE = "The server has restarted with a new class code. Type it here to get your work back.";

let speak;
let returns = 0;
let announcing;
let hasPage = true;
let hasLive = true;
let isReturning = false;
let needsCode = false;

const isAway = () => !hasPage || !hasLive || isReturning;

export function speakThrough(newSpeak) {
  speak = newSpeak;
}

// Streamlit sends the latest answer with every request to run the script, so a new session has it from its first run.
export function answer() {
  speak({ key: tab.key, returns, had: returns ? "" : tab.has });
}

// Until the page has been drawn again, its widgets belong to a session that is gone, and a click would be lost.
function comeBack() {
  if (copy.isHeld()) returns += 1;
  isReturning = hasPage && copy.isHeld();
  answer();
  show();
}

function hearOfStreamlit(isConnected) {
  if (isConnected === hasPage) return;
  hasPage = isConnected;
  comeBack();
}
watchConnection(hearOfStreamlit);

export function hearOfLive(isConnected, isForgotten = false) {
  if (!app) hearOfStreamlit(isConnected || isForgotten);
  if (isForgotten && hasPage && !isReturning) comeBack();
  if (isConnected === hasLive) return;
  hasLive = isConnected;
  show();
}

export function hearOfPage(returnsSeen) {
  if (!isReturning || returnsSeen !== returns) return;
  isReturning = false;
  show();
  for (const component of mounted) component.resend();
}

function show() {
  if (app) app.inert = isReturning;
  needsCode &&= !hasPage;
  document.documentElement.classList.toggle("lab-away", isAway());
  clearTimeout(announcing);
  const words = needsCode ? NEW_CODE : isReturning ? RETURNING : isAway() ? AWAY : "";
  announcing = setTimeout(() => announceConnection(words, needsCode && sendCode), words ? GRACE : 0);
}

// As the class code's own form does, but without leaving the page. The answer sets the cookie.
async function sendCode(code) {
  const headers = { "Content-Type": "application/x-www-form-urlencoded" };
  const body = new URLSearchParams({ class_code: code });
  return (await fetch(location.pathname, { method: "POST", headers, body })).ok;
}

setInterval(async () => {
  if (hasPage || needsCode) return;
  const { status } = await fetch(import.meta.url, { method: "HEAD", cache: "no-store" }).catch(() => Response.error());
  if (status !== 403) return;
  needsCode = true;
  show();
}, ASK_FOR_CODE);

// While the server may not have the tab's work, the copy in this page is the only one.
addEventListener("beforeunload", (event) => isAway() && tab.has && event.preventDefault());
