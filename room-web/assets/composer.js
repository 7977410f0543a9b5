// Sends what is typed: in order, once each, and never losing it.

import { follow, snippet } from "./chat.js";
import { takesKey } from "./completion.js";
import { element, onClick, page } from "./dom.js";

const form = element("#composer", HTMLFormElement);
const field = element("#text", HTMLTextAreaElement);
const problem = element("#problem", HTMLElement);
const replying = element("#replying", HTMLElement);
const DRAFT = `draft ${page.you} ${page.conversation}`;
const RETRY_MS = 1000;

/** @type {number | undefined} */
let parent;
/** @type {{ text: string, parent?: number, key: string }[]} */
const unsent = [];
let sending = Promise.resolve();

/**
 * @param {string} text
 * @param {number} [parent]
 */
function send(text, parent) {
  // `randomUUID` is missing from pages served over plain HTTP to other machines.
  const key = crypto.getRandomValues(new Uint32Array(4)).join("-");
  unsent.push({ text, parent, key });
  sending = sending.then(drain);
}

async function drain() {
  for (let message = unsent[0]; message; message = unsent[0]) {
    const request = { method: "POST", body: JSON.stringify(message) };
    const answer = await fetch(`/api/v1/conversations/${page.conversation}/messages`, request).catch(
      () => null,
    );
    const { error, seq } = (await answer?.json().catch(() => null)) ?? {};
    if (!answer || answer.status >= 500) {
      warn(`${error ?? "The room cannot be reached."} Your message will be sent when it is back.`);
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      continue;
    }
    unsent.shift();
    warn(answer.ok ? "" : (error ?? answer.statusText));
    if (!answer.ok) write([message.text, field.value].filter(Boolean).join("\n"));
    else if (/^\/(open|abrir)\s/i.test(message.text)) await visitOpened(seq);
  }
}

/** @param {number} command the `seq` of an `/open`, which directly follows the opening itself */
async function visitOpened(command) {
  const answer = await fetch(`/api/v1/events?after=${command - 2}&limit=1`).catch(() => null);
  const opened = answer?.ok ? (await answer.json()).events[0] : undefined;
  if (opened?.type === "opened") location.assign(`/c/${encodeURIComponent(opened.conversation)}`);
}

/** @param {string} text with code between backticks */
function warn(text) {
  problem.hidden = !text;
  const part = (/** @type {string} */ textContent, /** @type {number} */ index) =>
    Object.assign(document.createElement(index % 2 ? "code" : "span"), { textContent });
  problem.replaceChildren(...text.split("`").map(part));
}

/** @param {string} text */
function write(text) {
  field.value = text;
  field.focus();
  field.dispatchEvent(new Event("input"));
}

/** @param {string} [seq] the message to reply to, or none */
function replyTo(seq) {
  parent = seq ? Number(seq) : undefined;
  replying.hidden = !seq;
  element("#replying span", HTMLElement).textContent = snippet(document.getElementById(`event-${seq}`)) ?? "";
  field.focus();
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  if (!field.value.trim()) return;
  send(field.value.trimEnd(), parent);
  write("");
  replyTo();
  follow();
});

field.addEventListener("keydown", (event) => {
  if (event.isComposing) return;
  if (takesKey(event)) event.preventDefault();
  else if (event.key === "Escape") replyTo();
  else if (event.key === "Enter" && !event.shiftKey) {
    event.preventDefault();
    form.requestSubmit();
  }
});

field.addEventListener("input", () => {
  field.style.height = "auto";
  field.style.height = `${field.scrollHeight}px`;
});

// What was typed or not yet sent is still in the field after a reload, or a visit to another conversation.
addEventListener("pagehide", () => {
  sessionStorage.setItem(DRAFT, [...unsent.map(({ text }) => text), field.value].filter(Boolean).join("\n"));
});
write(sessionStorage.getItem(DRAFT) ?? "");

element("#replying button", HTMLButtonElement).addEventListener("click", () => replyTo());
onClick("reply", replyTo);
onClick("send", (text) => {
  send(text);
  field.focus();
});
element("#opening", HTMLFormElement).addEventListener("submit", (event) => {
  event.preventDefault();
  element("#opening", HTMLElement).hidePopover();
  send(`/open ${element("#name", HTMLInputElement).value}`);
});
onClick("insert", (text) => {
  element("#side", HTMLElement).hidePopover();
  write(`${field.value.trimEnd()} ${text}`.trimStart());
});
