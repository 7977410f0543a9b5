// Sends messages: in order, once each, and for as long as it takes.

import { element, page, post, warn } from "./dom.js";

/**
 * @typedef {object} Message
 * @property {string} text as the room gets it
 * @property {string} [typed] what the person wrote of it
 * @property {number} [parent]
 * @property {number} [topic]
 * @property {File[]} [files]
 * @property {() => string | undefined} [giveBack] runs if it is refused, and may have more to say
 */

const form = element("#composer", HTMLFormElement);
const problem = element("#problem", HTMLElement);
const RETRY_MS = 1000;
const UNREADABLE = "Nothing was sent: a file has changed or cannot be read. Attach it again.";

/** @type {(Message & { key: string })[]} */
export const unsent = [];
let sending = Promise.resolve();

/** @param {Message} message */
export function send(message) {
  // `randomUUID` is missing from pages served over plain HTTP to other machines.
  unsent.push({ ...message, key: crypto.getRandomValues(new Uint32Array(4)).join("-") });
  sending = sending.then(drain);
}

async function drain() {
  const path = `conversations/${encodeURIComponent(page.conversation)}/messages`;
  for (let message = unsent[0]; message; message = unsent[0]) {
    const { files = [] } = message;
    form.classList.toggle("uploading", files.length > 0);
    const { status, error, seq } = await post(path, body(message));
    // To `fetch`, a file that is gone is the same as a room that is down.
    const isUnreadable = status === 0 && !(await areReadable(files));
    if ((status === 0 && !isUnreadable) || status >= 500) {
      warn(problem, `${error} Your message will be sent when it is back.`);
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      continue;
    }
    unsent.shift();
    form.classList.remove("uploading");
    const more = error && message.giveBack?.();
    warn(problem, [isUnreadable ? UNREADABLE : error, more].filter(Boolean).join(" "));
    if (!error && /^\/(open|abrir)\s/i.test(message.text)) await visitOpened(seq);
  }
}

/** @param {Message & { key: string }} message */
function body({ text, parent, topic, key, files }) {
  if (!files?.length) return JSON.stringify({ text, parent, topic, key });
  const parts = new FormData();
  parts.set("text", text);
  parts.set("key", key);
  if (parent) parts.set("parent", String(parent));
  if (topic) parts.set("topic", String(topic));
  for (const file of files) parts.append("file", file, file.name || "file");
  return parts;
}

/** @param {File[]} files */
async function areReadable(files) {
  const reads = await Promise.allSettled(files.map((file) => file.slice(0, 1).arrayBuffer()));
  return reads.every(({ status }) => status === "fulfilled");
}

/** @param {number} command the `seq` of an `/open`, which directly follows the opening itself */
async function visitOpened(command) {
  const answer = await fetch(`/api/v1/events?after=${command - 2}&limit=1`).catch(() => null);
  const opened = answer?.ok ? (await answer.json()).events[0] : undefined;
  if (opened?.type === "opened") location.assign(`/c/${encodeURIComponent(opened.conversation)}`);
}
