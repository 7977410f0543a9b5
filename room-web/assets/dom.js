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

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Partial<HTMLElementTagNameMap[K]>} properties
 */
export const create = (tag, properties) => Object.assign(document.createElement(tag), properties);

/**
 * Shows a problem, or hides its place when there is none.
 * @param {HTMLElement} place
 * @param {string} text with code between backticks
 */
export function warn(place, text) {
  place.hidden = !text;
  const parts = text.split("`");
  place.replaceChildren(...parts.map((textContent, at) => create(at % 2 ? "code" : "span", { textContent })));
}

/**
 * Posts to the room. A `status` of 0 means that it gave no answer.
 * @param {string} path
 * @param {BodyInit} body
 * @returns {Promise<{ status: number, error: string, seq: number }>}
 */
export async function post(path, body) {
  const answer = await fetch(`/api/v1/${path}`, { method: "POST", body }).catch(() => null);
  const { error, seq } = (await answer?.json().catch(() => null)) ?? {};
  const fallback = answer ? `The room answered ${answer.status}.` : "The room cannot be reached.";
  return { status: answer?.status ?? 0, error: answer?.ok ? "" : (error ?? fallback), seq };
}

const { conversation = "", customer, now, seq = "0", you = "" } = element("#room", HTMLElement).dataset;

/** What the server drew this page for. Only a chat has a conversation. `customer` is how one calls themselves. */
export const page = {
  conversation,
  customer,
  path: conversation ? `/c/${encodeURIComponent(conversation)}` : location.pathname,
  now: Number(now),
  seq: Number(seq),
  you,
};

/**
 * What the page's address says of its view, which can change while the page is open.
 * @param {"topic" | "at"} name
 */
export const chosen = (name) => Number(new URLSearchParams(location.search).get(name)) || undefined;

/** Where what was typed in a conversation is kept between pages. */
export const draftKey = (/** @type {string} */ conversation) => `draft ${you} ${conversation}`;
