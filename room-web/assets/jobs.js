// The buttons that direct jobs. In a chat the composer sends their commands.

import { draftKey, element, onClick, post, warn } from "./dom.js";

/**
 * Puts a command before what is typed, in the place of an earlier one.
 * @param {string} command
 * @param {string} typed
 */
export const begin = (command, typed) => command + typed.replace(/^\/follow \d+ ?/, "");

document.addEventListener(
  "click",
  (event) => {
    const button = event.target instanceof Element ? event.target.closest("[data-confirm]") : null;
    if (button instanceof HTMLElement && !confirm(button.dataset.confirm)) event.stopPropagation();
  },
  { capture: true },
);

const home = document.querySelector("[data-home]")?.getAttribute("data-home");
if (home) {
  const visit = () => location.assign(`/c/${encodeURIComponent(home)}`);
  let isSending = false;
  onClick("send", async (text) => {
    if (isSending) return;
    isSending = true;
    const { error } = await post(
      `conversations/${encodeURIComponent(home)}/messages`,
      JSON.stringify({ text }),
    );
    isSending = false;
    warn(element("#problem", HTMLElement), error);
    // The page itself shows a stop. All else is answered in the conversation.
    if (!error && !text.startsWith("/stop")) visit();
  });
  onClick("begin", (command) => {
    sessionStorage.setItem(draftKey(home), begin(command, sessionStorage.getItem(draftKey(home)) ?? ""));
    visit();
  });
}
