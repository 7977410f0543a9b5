// The chat's log: its scrolling, and what differs in it from viewer to viewer.

import { element, onClick, page } from "./dom.js";
import { onPlaced, parse, placed } from "./fragments.js";

const scroller = element("#scroller", HTMLElement);
const log = element("#log", HTMLElement);
const NEAR_BOTTOM_PX = 60;
const SNIPPET_LENGTH = 90;

let following = true;

export function follow() {
  following = true;
  scroller.scrollTop = scroller.scrollHeight;
}

/**
 * Who wrote a message, and how it starts.
 * @param {HTMLElement | null} message
 */
export function snippet(message) {
  const text = message?.querySelector(".text")?.textContent?.trim().slice(0, SNIPPET_LENGTH);
  return text === undefined ? undefined : `${message?.dataset.author}: ${text}`;
}

/** @param {Element} entry */
function localize(entry) {
  if (entry.getAttribute("data-author") === page.you) entry.classList.add("mine");
  if (page.customer && entry.matches(".message.customer")) {
    entry.querySelector(".byline b")?.replaceChildren(page.customer);
    entry.querySelector(".avatar")?.replaceChildren([...page.customer].slice(0, 2).join(""));
  }
  // A draft that went out unchanged is repeated just below, as sent.
  const approves = entry.querySelector("[data-approves]")?.getAttribute("data-approves");
  const draft = approves ? document.getElementById(`event-${approves}`) : null;
  draft?.classList.add("approved");
  draft?.querySelector(".label")?.replaceChildren("draft, approved as written");
  const parent = entry.querySelector(".parent");
  if (parent instanceof HTMLAnchorElement) {
    parent.textContent = snippet(document.getElementById(parent.hash.slice(1))) ?? parent.textContent;
  }
}

onClick("before", async (before, button) => {
  const answer = await fetch(`${page.path}/earlier?seq=${before}`).catch(() => null);
  if (!answer?.ok) return;
  const entries = parse(await answer.text());
  const fromBottom = scroller.scrollHeight - scroller.scrollTop;
  following = false;
  button.replaceWith(...entries);
  entries.forEach(placed);
  [...log.children].forEach(localize);
  scroller.scrollTop = scroller.scrollHeight - fromBottom;
});

// Only scrolling up lets go of the bottom: the log growing between two scroll events does not.
let lastTop = 0;
scroller.addEventListener("scroll", () => {
  const isNearBottom = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < NEAR_BOTTOM_PX;
  following = isNearBottom || (following && scroller.scrollTop >= lastTop);
  lastTop = scroller.scrollTop;
});

const sizes = new ResizeObserver(() => following && follow());
for (const part of [scroller, ...scroller.children]) sizes.observe(part);
[...log.children].forEach(localize);
onPlaced(localize);
