// Offers names after `@`, and commands after a leading `/`. The server marks them with `data-offer`.

import { element } from "./dom.js";

const field = element("#text", HTMLTextAreaElement);
const list = element("#completions", HTMLUListElement);
const WORD_AT_CARET = /(?:^\/|(?<![\p{L}\p{N}/])@)[\p{L}\p{N}_-]*$/u;

/** @type {HTMLElement[]} */
let offers = [];
let chosen = 0;

const typed = () => field.value.slice(0, field.selectionStart).match(WORD_AT_CARET)?.[0] ?? "";

function suggest() {
  const word = field.form?.dataset.mode === "reply" ? "" : typed().toLowerCase();
  const all = [...document.querySelectorAll("[data-offer]")].filter((it) => it instanceof HTMLElement);
  show(word ? all.filter(({ dataset }) => dataset.offer?.startsWith(word)) : [], 0);
}

/**
 * @param {HTMLElement[]} found
 * @param {number} index the one to highlight
 */
function show(found, index) {
  [offers, chosen] = [found, index];
  list.hidden = offers.length === 0;
  list.replaceChildren(...offers.map(option));
  field.setAttribute("aria-activedescendant", list.hidden ? "" : `offer-${chosen}`);
  list.children[chosen]?.scrollIntoView({ block: "nearest" });
}

/**
 * @param {HTMLElement} offer
 * @param {number} index
 */
function option({ dataset }, index) {
  const item = Object.assign(document.createElement("li"), { id: `offer-${index}`, role: "option" });
  item.ariaSelected = String(index === chosen);
  item.append(
    dataset.offer ?? "",
    Object.assign(document.createElement("small"), { textContent: dataset.about }),
  );
  // Not a click, which would come after the field had lost the caret.
  item.onmousedown = (event) => {
    event.preventDefault();
    accept(index);
  };
  return item;
}

/** @param {number} index */
function accept(index) {
  const end = field.selectionStart;
  field.setRangeText(`${offers[index]?.dataset.offer} `, end - typed().length, end, "end");
  field.dispatchEvent(new Event("input"));
}

/**
 * Takes a key that is meant for the list, and says whether it was.
 * @param {KeyboardEvent} event
 */
export function takesKey({ key, shiftKey }) {
  if (list.hidden || shiftKey) return false;
  const isComplete = offers[chosen]?.dataset.offer === typed();
  if (key === "ArrowDown") show(offers, (chosen + 1) % offers.length);
  else if (key === "ArrowUp") show(offers, (chosen + offers.length - 1) % offers.length);
  else if (key === "Escape") show([], 0);
  else if (key === "Tab" || (key === "Enter" && !isComplete)) accept(chosen);
  else return false;
  return true;
}

field.addEventListener("input", suggest);
field.addEventListener("selectionchange", () => list.hidden || typed() || show([], 0));
field.addEventListener("blur", () => show([], 0));
