// The chat's log: its scrolling, and what differs in it from viewer to viewer.

import { chosen, element, onClick, page } from "./dom.js";
import { keepingFocus, onPlaced, parse, placed } from "./fragments.js";

/** @typedef {{ at?: string, top?: number }} Place the first entry in sight and where it is, or none at the end */

const scroller = element("#scroller", HTMLElement);
const turns = element("#turns", HTMLElement);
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

const entries = () =>
  [...log.children].filter((it) => it instanceof HTMLElement).filter((it) => it.dataset.seq);

/** @param {number} seq need not be an entry's: the next stands in for it */
const nearest = (seq) => entries().find((it) => Number(it.dataset.seq) >= seq) ?? entries().at(-1);

/** @returns {Place} */
export function place() {
  const edge = scroller.getBoundingClientRect().top;
  const first = following ? undefined : entries().find((it) => it.getBoundingClientRect().bottom > edge);
  return { at: first?.dataset.seq, top: first?.getBoundingClientRect().top };
}

/**
 * Goes back to a place, or else to the entry that the page's address names, or to the end.
 * @param {Place} [kept]
 */
function arrive(kept) {
  const seq = kept ? Number(kept.at) : chosen("at");
  const entry = seq && nearest(seq);
  document.getElementById(`event-${chosen("at")}`)?.classList.add("sought");
  if (!entry) return follow();
  following = false;
  if (kept?.top !== undefined) scroller.scrollTop += entry.getBoundingClientRect().top - kept.top;
  else entry.scrollIntoView({ block: entry.offsetHeight > scroller.clientHeight ? "start" : "center" });
}

/**
 * @param {HTMLElement[]} chat another log, and its turns
 * @param {Place} [kept]
 */
export function refill(chat, kept) {
  keepingFocus(scroller, () =>
    [log, turns].map((it, at) => it.replaceChildren(...(chat[at]?.children ?? []))),
  );
  entries().forEach(placed);
  arrive(kept);
}

/**
 * Puts a page of entries in the place of what asked for it.
 * @param {Element | null} asker
 * @param {string} path
 * @param {boolean} isAbove whether it goes above what is being read
 */
async function extend(asker, path, isAbove) {
  const topic = chosen("topic") ? `&topic=${chosen("topic")}` : "";
  const answer = await fetch(`${page.path}/${path}${topic}`).catch(() => null);
  if (!answer?.ok) return;
  const more = parse(await answer.text());
  if (!asker?.isConnected) return;
  const [top, height] = [scroller.scrollTop, scroller.scrollHeight];
  following = false;
  asker.replaceWith(...more);
  more.forEach(placed);
  entries().forEach(localize);
  scroller.scrollTop = isAbove ? top + scroller.scrollHeight - height : top;
}

onClick("before", (seq, button) => extend(button, `earlier?seq=${seq}`, true));
onClick("after", (seq, button) =>
  extend(button.closest(".gap"), `later?seq=${seq}&until=${button.dataset.until}`, false),
);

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
arrive();
