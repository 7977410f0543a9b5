// Keeps the page's socket open, and resumes where it left off.

import { forgetCards, openCards } from "./cards.js";
import { element, page } from "./dom.js";
import { apply, onFragment, resumePoint } from "./fragments.js";
import "./telegram.js";
import "./time.js";

const status = element("#connection", HTMLElement);
const LONGEST_WAIT_MS = 4000;

/** @param {number} failures in a row so far */
function connect(failures) {
  const socket = new WebSocket(
    `ws://${location.host}${page.path}/live?seq=${resumePoint()}&cards=${openCards()}`,
  );
  socket.onopen = () => {
    failures = 0;
    status.textContent = "Live";
    status.className = "live";
  };
  socket.onmessage = ({ data }) => apply(data);
  socket.onclose = async () => {
    status.textContent = "Reconnecting…";
    status.className = "lost";
    // A socket cannot tell being refused from the room being down. A request can.
    const answer = await fetch(location.pathname, { method: "HEAD" }).catch(() => null);
    if (answer && [401, 404].includes(answer.status)) location.reload();
    else setTimeout(connect, Math.min(200 * 2 ** failures, LONGEST_WAIT_MS), failures + 1);
  };
}

onFragment("reload", () => location.reload());

onFragment("forgotten", (conversation) => {
  forgetCards(conversation);
  for (const key of Object.keys(sessionStorage)) {
    if (key.endsWith(` ${conversation}`)) sessionStorage.removeItem(key);
  }
  if (conversation !== page.conversation) return;
  // At once, and so that the composer keeps nothing as the page goes.
  document.querySelector("main")?.remove();
  location.replace("/desk");
});

connect(0);
