// Changes what the page shows of its conversation without loading it again, so nothing typed or attached is lost.

import { place, refill } from "./chat.js";
import { page } from "./dom.js";
import { onFragment, parse, resumeFrom } from "./fragments.js";
import { connect, disconnect } from "./socket.js";

const RETRY_MS = 1000;

let shown = location.search;
let loading = new AbortController();

/**
 * The page's query, with these values changed. An undefined one is left out.
 * @param {Record<string, string | undefined>} changes
 */
function query(changes) {
  const values = Object.entries({ ...Object.fromEntries(new URLSearchParams(location.search)), ...changes });
  const given = new URLSearchParams(values.flatMap(([name, value]) => (value ? [[name, value]] : [])));
  return given.size ? `?${given}` : "";
}

/**
 * Fetches the log of a view. The socket is shut meanwhile, since what it brings is for the last one.
 * @param {string} search
 * @returns {Promise<HTMLElement[] | "missing" | "failed" | "overtaken">}
 */
async function load(search) {
  disconnect();
  loading.abort();
  loading = new AbortController();
  const { signal } = loading;
  const answer = await fetch(`${page.path}/log${search}`, { signal }).catch(() => null);
  const html = answer?.ok && (await answer.text().catch(() => ""));
  if (signal.aborted) return "overtaken";
  if (html) return parse(html);
  return answer?.status === 404 ? "missing" : "failed";
}

/**
 * @param {"pushState" | "replaceState"} how
 * @param {string} search
 */
function address(how, search) {
  history[how](null, "", page.path + search);
  shown = location.search;
}

/**
 * @param {HTMLElement[]} chat the log and the turns
 * @param {import("./chat.js").Place} [kept]
 */
function show(chat, kept) {
  refill(chat, kept);
  resumeFrom(Number(chat[0]?.dataset.seq));
  connect();
  dispatchEvent(new Event("viewchange"));
}

/**
 * @param {"pushState" | "replaceState"} how
 * @param {string} search
 */
async function visit(how, search) {
  const chat = await load(search);
  if (chat === "overtaken") return;
  // The whole page says what is wrong.
  if (chat === "missing") return location.assign(page.path + search);
  if (chat === "failed") return connect();
  address(how, search);
  show(chat);
}

// Messages have changed topic. If none is left in this one, the page follows them.
onFragment("refiled", async (to) => {
  const kept = place();
  for (const changes of [{}, { topic: to }, { topic: undefined }]) {
    const chat = await load(query({ ...changes, at: kept.at }));
    if (chat === "overtaken") return;
    if (typeof chat === "string") continue;
    address("replaceState", query(changes));
    return show(chat, kept);
  }
  setTimeout(connect, RETRY_MS);
});

document.addEventListener("click", (event) => {
  const link =
    event.target instanceof Element && event.target.closest("a[href]:is([data-view], [data-list])");
  if (!(link instanceof HTMLAnchorElement) || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  if ("view" in link.dataset) return visit("pushState", link.search);
  // Only the list of topics differs, and the socket draws that.
  address("replaceState", link.search);
  connect();
});

addEventListener("popstate", () => location.search === shown || visit("replaceState", location.search));
