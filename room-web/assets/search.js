// The search box's keys.

import { element } from "./dom.js";

const field = element("#query", HTMLInputElement);

/** @type {Element | null} */
let left = null;

addEventListener("keydown", (event) => {
  if (event.key.toLowerCase() !== "k" || !(event.ctrlKey || event.metaKey) || event.shiftKey) return;
  event.preventDefault();
  left = document.activeElement;
  field.focus();
  field.select();
});
field.addEventListener(
  "keydown",
  ({ key }) => key === "Escape" && left instanceof HTMLElement && left.focus(),
);

document.querySelector("#search select")?.addEventListener("change", () => field.form?.requestSubmit());
if (field.closest("#search") && !field.value) field.focus();
