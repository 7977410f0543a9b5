// Keeps the page's socket open, and resumes where it left off.

import { openCards } from "./cards.js";
import { element, page } from "./dom.js";
import { apply, resumePoint } from "./fragments.js";

const status = element("#connection", HTMLElement);
const LONGEST_WAIT_MS = 4000;

let current = new AbortController();

/** No frame is taken after this, not even one that is on its way. */
export const disconnect = () => current.abort();

/** For the view that the page's address names. */
export function connect(failures = 0) {
  disconnect();
  current = new AbortController();
  const { signal } = current;
  const query = new URLSearchParams(location.search);
  query.set("seq", String(resumePoint()));
  query.set("cards", String(openCards()));
  const socket = new WebSocket(`${location.origin.replace("http", "ws")}${page.path}/live?${query}`);
  signal.onabort = () => socket.close();
  socket.onopen = () => {
    failures = 0;
    socket.send(JSON.stringify({ type: "presence", doing: "idle" }));
    status.textContent = "Live";
    status.className = "live";
  };
  socket.onmessage = ({ data }) => signal.aborted || apply(data);
  socket.onclose = async () => {
    if (signal.aborted) return;
    status.textContent = "Reconnecting…";
    status.className = "lost";
    // A socket cannot tell being refused from the room being down. A request can.
    const answer = await fetch(location.pathname, { method: "HEAD" }).catch(() => null);
    const wait = Math.min(200 * 2 ** failures, LONGEST_WAIT_MS);
    if (answer && [401, 404].includes(answer.status)) location.reload();
    else setTimeout(() => signal.aborted || connect(failures + 1), wait);
  };
}
