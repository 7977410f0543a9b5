// Renaming, merging and moving. Each only sends its chat command.

import { snippet } from "./chat.js";
import { create, element, onClick, page } from "./dom.js";
import { send } from "./sending.js";

/** @typedef {{ id: number | "", title: string }} Target a topic, or a new one */

const renaming = element("#renaming", HTMLFormElement);
const title = element("#title", HTMLInputElement);
const filing = element("#filing", HTMLFormElement);
const wanted = element("#wanted", HTMLInputElement);
const list = element("#targets", HTMLElement);
const MOST_TARGETS = 1000;
const MOST_LISTED = 50;

let renamed = "";
/** The command so far, and what may end it. @type {{ start: string, targets: Target[], whenNone: string }} */
let choice = { start: "", targets: [], whenNone: "" };

const openTitle = () => element("#summary h3", HTMLElement).textContent;
const plain = (/** @type {string} */ text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

function offer() {
  const matches = choice.targets.filter((it) => plain(it.title).includes(plain(wanted.value.trim())));
  const buttons = matches
    .slice(0, MOST_LISTED)
    .map(({ id, title }) => create("button", { value: String(id), textContent: title, dir: "auto" }));
  list.replaceChildren(...(buttons.length ? buttons : [create("p", { textContent: choice.whenNone })]));
}

/**
 * Asks for the topic that ends a command.
 * @param {{ start: string, from?: string, question: string, about?: string, first?: Target[] }} asked
 */
async function ask({ start, from, question, about = "", first = [] }) {
  const own = { start, targets: first, whenNone: "Loading…" };
  choice = own;
  element("#filing label", HTMLElement).textContent = question;
  element("#filing small", HTMLElement).textContent = about;
  filing.reset();
  offer();
  filing.showPopover();
  const query = new URLSearchParams({ conversation: page.conversation, limit: String(MOST_TARGETS) });
  const answer = await fetch(`/api/v1/topics?${query}`).catch(() => null);
  /** @type {Target[]} */
  const topics = answer?.ok ? (await answer.json()).topics : [];
  own.targets = [...first, ...topics.filter(({ id }) => String(id) !== from)];
  own.whenNone = answer?.ok ? "No other topic matches." : "The room cannot be reached.";
  offer();
}

onClick("rename", (topic) => {
  renamed = topic;
  title.value = openTitle();
  renaming.showPopover();
  title.select();
});

onClick("merge", (from) =>
  ask({ start: `/merge ${from}`, from, question: "Merge this topic into…", about: openTitle() }),
);

onClick("move", (seq, button) =>
  ask({
    start: `/move ${seq}`,
    from: button.dataset.from,
    question: "Move this round to…",
    about: snippet(button.closest("article")),
    first: [{ id: "", title: "A new topic" }],
  }),
);

renaming.addEventListener("submit", (event) => {
  event.preventDefault();
  renaming.hidePopover();
  send({ text: `/rename ${renamed} ${title.value}` });
});

wanted.addEventListener("input", offer);
// A merge cannot be undone, so Enter in an empty field picks nothing for it.
wanted.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && !wanted.value && choice.start.startsWith("/merge")) event.preventDefault();
});
// Enter in the field presses the first button, if there is one.
filing.addEventListener("submit", (event) => {
  event.preventDefault();
  if (!(event.submitter instanceof HTMLButtonElement)) return;
  filing.hidePopover();
  send({ text: `${choice.start} ${event.submitter.value}`.trim() });
});
filing.addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step) return;
  event.preventDefault();
  const stops = [wanted, ...list.querySelectorAll("button")];
  stops[stops.findIndex((it) => it.matches(":focus")) + step]?.focus();
});
