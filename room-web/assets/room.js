// What every screen starts with.

import { forgetCards } from "./cards.js";
import { page } from "./dom.js";
import { onFragment } from "./fragments.js";
import "./jobs.js";
import "./search.js";
import { connect, disconnect } from "./socket.js";
import "./telegram.js";
import "./time.js";

onFragment("reload", () => location.reload());

onFragment("forgotten", (conversation) => {
  forgetCards(conversation);
  for (const key of Object.keys(sessionStorage)) {
    if (key.endsWith(` ${conversation}`)) sessionStorage.removeItem(key);
  }
  if (location.pathname === "/search") location.reload();
  if (conversation !== page.conversation) return;
  // At once, and so that the composer keeps nothing as the page goes.
  disconnect();
  document.querySelector("#room")?.remove();
  location.replace("/desk");
});

connect();
