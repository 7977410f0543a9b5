// The pane of topics, and the titles that the chat's messages take from it.

import { element, onClick } from "./dom.js";
import { onFragment, onPlaced } from "./fragments.js";

const pane = element("#topics", HTMLElement);

/**
 * @param {string | undefined} topic
 * @param {Element | null} source has its title
 */
function label(topic, source) {
  const title = source?.textContent;
  for (const link of document.querySelectorAll(`.filed[data-title-of="${topic}"]`)) {
    if (title && link.textContent !== title) link.textContent = title;
  }
}

onFragment("titleOf", label);
onPlaced((part) => {
  const named = part.querySelector("[data-title-of]");
  if (!(named instanceof HTMLElement)) return;
  const topic = named.dataset.titleOf;
  if (!named.matches(".filed")) label(topic, named);
  else named.textContent ||= document.querySelector(`#topic-${topic} .title`)?.textContent ?? "";
});

// Where the pane covers the chat, it makes way for what a click has led to.
onClick("view", (_, link) => link.closest("#summary") && pane.hidePopover());
onClick("send", () => pane.hidePopover());
onClick("list", () => element(".listing", HTMLElement).scrollTo(0, 0));
addEventListener(
  "resize",
  () => element("header .narrow", HTMLElement).checkVisibility() || pane.hidePopover(),
);
