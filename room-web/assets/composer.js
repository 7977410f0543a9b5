// What is typed: whom it is for, and never losing it.

import { attach, hasFiles, takeFiles } from "./attachments.js";
import { follow, snippet } from "./chat.js";
import { takesKey } from "./completion.js";
import { chosen, draftKey, element, onClick, page, warn } from "./dom.js";
import { begin } from "./jobs.js";
import { send, unsent } from "./sending.js";
import "./view.js";

const form = element("#composer", HTMLFormElement);
const field = element("#text", HTMLTextAreaElement);
const button = element("#send", HTMLButtonElement);
const replying = element("#replying", HTMLElement);
const DRAFT = draftKey(page.conversation);
const WORDING = {
  note: { prompt: field.placeholder, action: button.textContent },
  reply: { prompt: "Your reply", action: `Send to ${page.customer}` },
};
const NOT_FOR_CUSTOMERS =
  "Nothing was sent: that starts like a call or a command. Choose Note for those, or reword it.";

/** @type {number | undefined} */
let parent;

/** @param {"note" | "reply"} mode means nothing outside a customer's conversation */
function switchTo(mode) {
  if (!form.dataset.mode) return;
  form.dataset.mode = mode;
  element(`[name=mode][value=${mode}]`, HTMLInputElement).checked = true;
  field.placeholder = WORDING[mode].prompt;
  button.textContent = WORDING[mode].action;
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
  const [typed, isReply] = [field.value.trimEnd(), form.dataset.mode === "reply"];
  if (!typed && !hasFiles()) return;
  if (isReply && /^\s*[@/]/.test(typed)) return warn(element("#problem", HTMLElement), NOT_FOR_CUSTOMERS);
  const files = takeFiles();
  const giveBack = () => {
    // A note must not come back into a reply.
    if (!isReply) switchTo("note");
    write([typed, field.value].filter(Boolean).join("\n"));
    return attach(files);
  };
  const text = isReply ? `/reply ${page.conversation} ${typed}` : typed;
  send({ text, typed, parent, topic: chosen("topic"), files, giveBack });
  write("");
  replyTo();
  follow();
});

form.addEventListener("change", ({ target }) => {
  if (target instanceof HTMLInputElement && target.name === "mode") {
    switchTo(target.value === "reply" ? "reply" : "note");
  }
});
// Not for the arrow keys, which go on moving between the two.
form.querySelector(".modes")?.addEventListener("pointerup", () => setTimeout(() => field.focus()));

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
  if (!field.isConnected) return;
  const texts = [...unsent.map(({ typed }) => typed), field.value];
  sessionStorage.setItem(DRAFT, texts.filter(Boolean).join("\n"));
  switchTo("note");
});
// Files cannot be kept that way.
addEventListener("beforeunload", (event) => {
  if (field.isConnected && (hasFiles() || unsent.some(({ files }) => files?.length))) event.preventDefault();
});
write(sessionStorage.getItem(DRAFT) ?? "");

element("#replying button", HTMLButtonElement).addEventListener("click", () => replyTo());
onClick("reply", replyTo);
// A reply goes to its message's topic, which would be out of sight.
addEventListener("viewchange", () => {
  if (!chosen("topic") || document.getElementById(`event-${parent}`)) return;
  parent = undefined;
  replying.hidden = true;
});
onClick("send", (text) => {
  send({ text });
  field.focus();
});
onClick("begin", (text) => write(begin(text, field.value)));
element("#opening", HTMLFormElement).addEventListener("submit", (event) => {
  event.preventDefault();
  element("#opening", HTMLElement).hidePopover();
  send({ text: `/open ${element("#name", HTMLInputElement).value}` });
});
onClick("insert", (text) => {
  element("#side", HTMLElement).hidePopover();
  switchTo("note");
  write(`${field.value.trimEnd()} ${text}`.trimStart());
});
