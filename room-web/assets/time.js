// Words times for this viewer, and keeps waits counting.

import { page } from "./dom.js";
import { onPlaced } from "./fragments.js";

/** Waits go by the room's clock, however this machine's is set. */
const skew = page.now - Date.now();

/** @param {HTMLTimeElement} time */
function count(time) {
  const seconds = Math.max(0, Math.floor((Date.now() + skew - Date.parse(time.dateTime)) / 1000));
  const [minutes, hours] = [Math.floor(seconds / 60), Math.floor(seconds / 3600)];
  let text = `${seconds} s`;
  const isRough = time.matches(".rough");
  if (hours >= 48) text = `${Math.floor(hours / 24)} days`;
  else if (hours > 0) text = isRough ? `${hours} h` : `${hours} h ${minutes % 60} min`;
  else if (minutes > 0) text = `${minutes} min`;
  else if (isRough) text = "now";
  if (time.textContent !== text) time.textContent = text;
}

/** @param {Element} part */
function word(part) {
  for (const time of part.querySelectorAll("time")) {
    const at = new Date(time.dateTime);
    const dateStyle = at.toDateString() === new Date().toDateString() ? undefined : "medium";
    if (time.matches(".since")) count(time);
    else time.textContent = at.toLocaleString([], { timeStyle: "short", dateStyle });
    time.title = at.toLocaleString();
  }
}

word(document.body);
onPlaced(word);
setInterval(() => {
  for (const time of document.querySelectorAll("time")) if (time.matches(".since")) count(time);
}, 1000);
