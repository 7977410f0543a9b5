// Keeps the page's socket open, and resumes where it left off.

import { apply, resumePoint } from "./chat.js";
import "./composer.js";
import { element, page } from "./dom.js";

const status = element("#connection", HTMLElement);
const LONGEST_WAIT_MS = 4000;

/** @param {number} failures in a row so far */
function connect(failures) {
  const socket = new WebSocket(`ws://${location.host}/c/${page.conversation}/live?seq=${resumePoint()}`);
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

connect(0);
