// One approval card: its text as a person edits it, and their decision.

import { create, page, post, warn } from "./dom.js";
import { parse } from "./fragments.js";

const EDITS = `card ${page.you} `;
/** @type {WeakMap<HTMLElement, string>} each card as it came */
const originals = new WeakMap();

/** @param {HTMLElement} card */
export const editor = (card) => card.querySelector("textarea");

/** @param {HTMLElement} card */
export const isEdited = (card) => editor(card)?.value !== editor(card)?.defaultValue;

/**
 * The time keeps it from meeting the card of the same number in another room on this port.
 * @param {HTMLElement} card
 */
const storageKey = ({ dataset }) => `${EDITS}${dataset.card} ${dataset.at} ${dataset.conversation}`;

/**
 * An edit follows its card to other pages, and through a reload. The card is kept with it, since it may have
 * ended by then.
 * @param {HTMLElement} card
 */
export function noteEdit(card) {
  card.classList.toggle("edited", isEdited(card));
  if (!isEdited(card)) return dropEdit(card);
  const html = originals.get(card);
  sessionStorage.setItem(storageKey(card), JSON.stringify({ text: editor(card)?.value, html }));
}

/** @type {(key: string) => { text: string, html: string } | null} */
const saved = (key) => JSON.parse(sessionStorage.getItem(key) ?? "null");

/**
 * The customer's own words are not put in the browser's storage, where the room could not erase them.
 * @param {HTMLElement} card
 */
function withoutWords(card) {
  const [copy] = parse(card.outerHTML);
  copy?.querySelector(".words")?.replaceChildren(create("small", { textContent: "See their conversation." }));
  return copy?.outerHTML ?? "";
}

/** The cards that were left with edits, on any page. */
export function editedCards() {
  const keys = Object.keys(sessionStorage).filter((key) => key.startsWith(EDITS));
  return keys.flatMap((key) => parse(saved(key)?.html ?? ""));
}

/** @param {HTMLElement} card */
export const dropEdit = (card) => sessionStorage.removeItem(storageKey(card));

/** @param {HTMLElement} card */
export function restoreEdit(card) {
  originals.set(card, withoutWords(card));
  const [field, edit] = [editor(card), saved(storageKey(card))];
  if (field && edit) field.value = edit.text;
  noteEdit(card);
}

/**
 * @param {HTMLElement} card
 * @param {string} text
 */
export function warnOn(card, text) {
  const place = card.querySelector(".problem");
  if (place instanceof HTMLElement) warn(place, text);
}

/**
 * Says whether the room took it.
 * @param {HTMLElement} card
 * @param {"approved" | "rejected"} verdict
 */
export async function decide(card, verdict) {
  const [id, isYes] = [card.dataset.card, verdict === "approved"];
  const days = isYes && card.querySelector("input")?.valueAsNumber;
  const text = isYes && isEdited(card) ? editor(card)?.value : undefined;
  card.ariaBusy = "true";
  const { error } = await (days
    ? post("conversations/general/messages", JSON.stringify({ text: `/accept ${id} ${days}` }))
    : post(`approvals/${id}`, JSON.stringify({ verdict, text })));
  card.ariaBusy = null;
  warnOn(card, error);
  return !error;
}
