// Puts the server's fragments in their places, and owns scrolling.

import { element, onClick, page } from "./dom.js";

const scroller = element("#scroller", HTMLElement);
const log = element("#log", HTMLElement);
const NEAR_BOTTOM_PX = 60;
const SNIPPET_LENGTH = 90;

let seq = page.seq;
let following = true;

/** The last entry that this page has. */
export const resumePoint = () => seq;

/** @param {string} html one frame of the socket */
export function apply(html) {
  for (const fragment of parse(html)) {
    const { into, ends, seq: at } = fragment.dataset;
    if (ends) document.getElementById(ends)?.remove();
    const old = document.getElementById(fragment.id);
    if (old) old.replaceWith(fragment);
    else if (into) document.getElementById(into)?.append(fragment);
    localize(fragment);
    seq = Math.max(seq, Number(at ?? 0));
  }
}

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

/** @param {string} html */
function parse(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  return [...template.content.children].filter((child) => child instanceof HTMLElement);
}

/**
 * Adds what differs from viewer to viewer.
 * @param {Element} entry
 */
function localize(entry) {
  if (entry.getAttribute("data-author") === page.you) entry.classList.add("mine");
  for (const time of entry.querySelectorAll("time")) {
    const at = new Date(time.dateTime);
    const isToday = at.toDateString() === new Date().toDateString();
    time.textContent = at.toLocaleString([], {
      timeStyle: "short",
      dateStyle: isToday ? undefined : "medium",
    });
    time.title = at.toLocaleString();
  }
  const parent = entry.querySelector(".parent");
  if (parent instanceof HTMLAnchorElement) {
    parent.textContent = snippet(document.getElementById(parent.hash.slice(1))) ?? parent.textContent;
  }
}

onClick("before", async (before, button) => {
  const answer = await fetch(`/c/${page.conversation}/earlier?seq=${before}`).catch(() => null);
  if (!answer?.ok) return;
  const entries = parse(await answer.text());
  const fromBottom = scroller.scrollHeight - scroller.scrollTop;
  following = false;
  button.replaceWith(...entries);
  entries.forEach(localize);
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
