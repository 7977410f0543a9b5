// Puts the server's fragments in their places.

import { page } from "./dom.js";

/** @type {Map<string, (value: string, fragment: HTMLElement) => void>} */
const takers = new Map([["order", arrange]]);
/** @type {((element: Element) => void)[]} */
const watchers = [];
/** How each part read when it came, so that the same again replaces nothing. */
const sources = new WeakMap([...document.querySelectorAll("[data-part]")].map((it) => [it, it.outerHTML]));

const PURPOSES =
  "href data-begin data-insert data-send data-reply data-move data-rename data-merge popovertarget".split(
    " ",
  );

let seq = page.seq;

/** The last entry that this page has. */
export const resumePoint = () => seq;

/** @param {number} point what a log that was loaded anew is as of */
export function resumeFrom(point) {
  seq = point;
}

/**
 * Takes the fragments that have the attribute `data-NAME`, which are then not placed.
 * @param {string} name
 * @param {(value: string, fragment: HTMLElement) => void} take
 */
export const onFragment = (name, take) => takers.set(name, take);

/** @param {(element: Element) => void} watch is given each element that comes into the page */
export const onPlaced = (watch) => watchers.push(watch);

/** @param {Element} element */
export function placed(element) {
  for (const watch of watchers) watch(element);
}

/** @param {string} html */
export function parse(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  return [...template.content.children].filter((child) => child instanceof HTMLElement);
}

/** @param {string} html one frame of the socket */
export function apply(html) {
  for (const fragment of parse(html)) {
    const [name, take] = [...takers].find(([name]) => name in fragment.dataset) ?? [];
    if (name && take) take(fragment.dataset[name] ?? "", fragment);
    else place(fragment);
    seq = Math.max(seq, Number(fragment.dataset.seq ?? 0));
  }
}

/** @param {HTMLElement} fragment */
function place(fragment) {
  const { into, ends, part } = fragment.dataset;
  if (ends) document.getElementById(ends)?.remove();
  const old = document.getElementById(fragment.id);
  if (part !== undefined) {
    if (old && sources.get(old) === fragment.outerHTML) return;
    sources.set(fragment, fragment.outerHTML);
  }
  if (old) keepingFocus(old, () => old.replaceWith(fragment), fragment);
  else if (into) document.getElementById(into)?.append(fragment);
  placed(fragment);
}

/**
 * The focus goes to the link or button that does what the focused one did.
 * @param {Element} old
 * @param {() => void} change
 * @param {Element} fragment what stands in its place afterwards
 */
export function keepingFocus(old, change, fragment = old) {
  const purpose = (/** @type {Element} */ control) =>
    PURPOSES.map((name) => control.getAttribute(name)).join();
  const focused = document.activeElement;
  const wanted =
    focused && old.contains(focused) && PURPOSES.some((it) => focused.hasAttribute(it)) && purpose(focused);
  change();
  const heir = wanted && [fragment, ...fragment.querySelectorAll("*")].find((it) => purpose(it) === wanted);
  if (heir instanceof HTMLElement) heir.focus({ preventScroll: true });
}

/**
 * Leaves in a list only the rows named, in that order.
 * @param {string} order
 * @param {HTMLElement} fragment
 */
function arrange(order, { dataset }) {
  const list = document.getElementById(dataset.of ?? "");
  if (!list) return;
  const ids = order.split(" ");
  for (const row of [...list.children]) if (!ids.includes(row.id)) row.remove();
  keepingFocus(list, () => {
    for (const [index, id] of ids.entries()) {
      const [row, occupant] = [document.getElementById(id), list.children[index] ?? null];
      if (row && row !== occupant) list.insertBefore(row, occupant);
    }
  });
}
