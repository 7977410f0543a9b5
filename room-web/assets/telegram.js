// Fills the box that links a Telegram account.

import { create, element, onClick, warn } from "./dom.js";
import { parse } from "./fragments.js";

onClick("link", async () => {
  const box = element("#linking", HTMLElement);
  box.replaceChildren("Making a link…");
  const answer = await fetch("/telegram/link", { method: "POST" }).catch(() => null);
  if (answer?.ok) return box.replaceChildren(...parse(await answer.text()));
  const problem = create("p", { className: "problem", role: "alert" });
  warn(problem, (await answer?.json().catch(() => null))?.error ?? "The room cannot be reached.");
  box.replaceChildren(problem);
});
