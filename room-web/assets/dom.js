/**
 * The element that the page is known to have.
 * @template {HTMLElement} T
 * @param {string} selector
 * @param {new () => T} type
 * @returns {T}
 */
export function element(selector, type) {
  const found = document.querySelector(selector);
  if (!(found instanceof type)) throw new Error(`The page lacks ${selector}`);
  return found;
}

/**
 * Handles clicks on every element, present or future, that has the attribute `data-NAME`.
 * @param {string} name
 * @param {(value: string, target: HTMLElement) => void} handle
 */
export function onClick(name, handle) {
  document.addEventListener("click", ({ target }) => {
    const button = target instanceof Element ? target.closest(`[data-${name}]`) : null;
    if (button instanceof HTMLElement) handle(button.dataset[name] ?? "", button);
  });
}

const { conversation = "", seq = "0", you = "" } = element("#room", HTMLElement).dataset;

/** What the server drew this page for. */
export const page = { conversation: encodeURIComponent(conversation), seq: Number(seq), you };
