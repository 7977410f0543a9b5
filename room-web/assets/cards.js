// The cards as they come and go. Nothing here replaces a person's text, and a click that lands just after a
// card has moved decides nothing.

import { decide, dropEdit, editedCards, editor, isEdited, noteEdit, restoreEdit, warnOn } from "./card.js";
import { create, element, onClick, page } from "./dom.js";
import { onFragment, onPlaced, placed } from "./fragments.js";

const area = element("#approvals", HTMLDetailsElement);
const list = element("#cards", HTMLElement);
const { title } = document;
const FOLDED = `folded ${page.customer ? "customer" : page.conversation && "chat"}`;
/** About as long as it takes to see a change and hold back a click. */
const SETTLING_MS = 700;
const OUTCOME_MS = 4000;

/** @type {WeakMap<Element, number>} */
const movedAt = new WeakMap();
/** Those that this page decided. The socket may have had one on its way meanwhile. */
const done = new Set();

const cards = () => [...list.children].filter((it) => it instanceof HTMLElement);
const isOpen = (/** @type {Element} */ card) => !card.matches(".ended");
const cardOf = (/** @type {EventTarget | null} */ part) =>
  part instanceof Element ? part.closest("form") : null;
const isInUse = () =>
  list.matches(":has(textarea:focus)") || (matchMedia("(hover)").matches && list.matches(":hover"));

/** The numbers of those that the page takes to be pending. */
export const openCards = () => cards().flatMap((card) => (isOpen(card) ? [card.dataset.card] : []));

/**
 * Removes what is left of a forgotten customer's ended cards. The socket ends the others.
 * @param {string} conversation
 */
export function forgetCards(conversation) {
  for (const card of cards()) if (!isOpen(card) && card.dataset.conversation === conversation) remove(card);
}

/** @param {() => void} change */
function shift(change) {
  const before = new Map(cards().map((card) => [card, card.getBoundingClientRect().bottom]));
  change();
  for (const card of cards()) {
    if (card.getBoundingClientRect().bottom !== before.get(card)) movedAt.set(card, performance.now());
  }
}

/** @param {HTMLElement} card */
function remove(card) {
  const heir =
    card.contains(document.activeElement) && (card.nextElementSibling ?? card.previousElementSibling);
  dropEdit(card);
  shift(() => card.remove());
  // Never its text or its button, where a key held down would approve it.
  if (heir instanceof HTMLElement) heir.focus({ preventScroll: true });
  offerReuse();
}

/**
 * Says how it ended, in as much space as it took if anyone is working among the cards.
 * @param {HTMLElement} card
 * @param {HTMLElement} outcome
 */
function retire(card, outcome) {
  dropEdit(card);
  shift(() => {
    if (isInUse()) card.style.height = `${card.getBoundingClientRect().height}px`;
    if (card.contains(document.activeElement)) card.focus({ preventScroll: true });
    card.classList.add("ended", "retired");
    card.replaceChildren(outcome);
  });
  const leave = () => (card.isConnected && isInUse() ? setTimeout(leave, SETTLING_MS) : remove(card));
  setTimeout(leave, OUTCOME_MS);
}

/**
 * Leaves the person's text where it is.
 * @param {HTMLElement} card
 * @param {HTMLElement} outcome
 */
function keep(card, outcome) {
  outcome.append(". Your text was not sent.");
  const reuse = create("button", { type: "button", className: "outlined reuse", hidden: true });
  const discard = create("button", { type: "button", className: "outlined", textContent: "Discard" });
  discard.onclick = () => remove(card);
  reuse.onclick = () => {
    const next = successor(card);
    const field = next && editor(next);
    if (!next || !field) return;
    field.value = [isEdited(next) && field.value, editor(card)?.value].filter(Boolean).join("\n\n");
    noteEdit(next);
    remove(card);
    field.focus();
  };
  shift(() => {
    card.classList.add("ended");
    card.querySelector(".foot")?.replaceChildren(outcome, discard, reuse);
    offerReuse();
  });
}

/** @param {HTMLElement} old */
const successor = (old) =>
  cards().find(
    (card) =>
      isOpen(card) && card.matches(".for-draft") && card.dataset.conversation === old.dataset.conversation,
  );

function offerReuse() {
  for (const card of cards()) {
    const button = card.querySelector(".reuse");
    if (!(button instanceof HTMLElement)) continue;
    const next = card.matches(".for-draft") ? successor(card) : undefined;
    button.hidden = !next;
    button.textContent = `Use it in draft ${next?.dataset.card}`;
  }
}

/**
 * @param {HTMLElement | null} card
 * @param {"approved" | "rejected"} verdict
 */
async function choose(card, verdict) {
  if (!card || !isOpen(card) || card.ariaBusy || !(await decide(card, verdict))) return;
  done.add(card.dataset.card);
  shift(() => {
    for (const other of list.querySelectorAll(".retired")) other.remove();
  });
  remove(card);
}

function showCount() {
  const total = Number(element("#pending", HTMLElement).dataset.total);
  document.title = total ? `(${total}) ${title}` : title;
}

onFragment("card", (id, card) => {
  if (done.has(id) || document.getElementById(card.id)) return;
  shift(() => {
    list.append(card);
    placed(card);
    restoreEdit(card);
    offerReuse();
  });
});

onFragment("ended", (id, outcome) => {
  const card = document.getElementById(`card-${id}`);
  if (!card || !isOpen(card)) return;
  const isOwn = outcome.dataset.by === page.you;
  const isBeingEdited = isEdited(card) || editor(card) === document.activeElement;
  Object.assign(outcome, { className: "outcome", role: "status" });
  const isSettledHere = isOwn && (card.ariaBusy || !isBeingEdited);
  if (isSettledHere || "erased" in outcome.dataset) remove(card);
  else if (isBeingEdited) keep(card, outcome);
  else retire(card, outcome);
});

list.addEventListener(
  "click",
  (event) => {
    const card = cardOf(event.target);
    const isPress = event.detail > 0 && event.target instanceof Element && event.target.closest("button");
    if (!card || !isPress || performance.now() - (movedAt.get(card) ?? -Infinity) > SETTLING_MS) return;
    event.preventDefault();
    event.stopPropagation();
    warnOn(card, "This card just moved. Check it, and press again.");
  },
  { capture: true },
);

list.addEventListener("submit", (event) => {
  event.preventDefault();
  choose(cardOf(event.target), "approved");
});
onClick("reject", (_, button) => choose(cardOf(button), "rejected"));

list.addEventListener("keydown", (event) => {
  const isShortcut = event.key === "Enter" && (event.ctrlKey || event.metaKey) && !event.isComposing;
  if (!isShortcut || event.repeat || !(event.target instanceof HTMLTextAreaElement)) return;
  event.preventDefault();
  choose(cardOf(event.target), "approved");
});

for (const type of ["input", "reset"]) {
  list.addEventListener(type, ({ target }) => {
    const card = cardOf(target);
    const field = card && editor(card);
    if (!card || !field) return;
    // The event comes before the form is reset.
    if (type === "reset") field.value = field.defaultValue;
    noteEdit(card);
  });
}

area.open = !sessionStorage.getItem(FOLDED);
area.addEventListener("toggle", () => sessionStorage.setItem(FOLDED, area.open ? "" : "yes"));
// The socket will say how each of these ended.
for (const card of editedCards()) {
  const belongs = !page.customer || card.dataset.conversation === page.conversation;
  if (belongs && !document.getElementById(card.id)) list.prepend(card);
}
cards().forEach(restoreEdit);
showCount();
onPlaced(({ id }) => id === "pending" && showCount());
