// The files that go with the next message: picked, pasted or dropped.

import { create, element, warn } from "./dom.js";

const form = element("#composer", HTMLFormElement);
const field = element("#text", HTMLTextAreaElement);
const picker = element("#picker", HTMLInputElement);
const chips = element("#attached", HTMLUListElement);

/** @type {File[]} */
let files = [];

export const hasFiles = () => files.length > 0;

/** Gives the files, and leaves none. */
export function takeFiles() {
  const taken = files;
  show([]);
  return taken;
}

/**
 * Adds those that fit the room's limits, and names the rest.
 * @param {Iterable<File>} offered
 * @returns {string} the problem, if any
 */
export function attach(offered) {
  const { count, each, all, refusal } = picker.dataset;
  const [kept, left] = [[...files], /** @type {string[]} */ ([])];
  for (const file of offered) {
    const total = kept.reduce((sum, { size }) => sum + size, file.size);
    if (kept.length < Number(count) && file.size <= Number(each) && total <= Number(all)) kept.push(file);
    else left.push(file.name);
  }
  show(kept);
  return left.length ? `Not attached: ${left.join(", ")}. ${refusal}` : "";
}

/** @param {File[]} chosen */
function show(chosen) {
  files = chosen;
  chips.replaceChildren(...files.map(chip));
}

/** @param {File} file */
function chip(file) {
  const ariaLabel = `Remove ${file.name}`;
  const button = create("button", { type: "button", className: "quiet", textContent: "✕", ariaLabel });
  button.onclick = () => {
    show(files.filter((it) => it !== file));
    field.focus();
  };
  const item = create("li", { className: "file" });
  item.append(create("bdi", { textContent: file.name }), button);
  return item;
}

/** @param {FileList | null | undefined} offered */
function offer(offered) {
  warn(element("#problem", HTMLElement), attach(offered ?? []));
  field.focus();
}

element("#attach", HTMLButtonElement).addEventListener("click", () => picker.click());
picker.addEventListener("change", () => {
  offer(picker.files);
  picker.value = "";
});

field.addEventListener("paste", (event) => {
  const { files, types = [] } = event.clipboardData ?? {};
  // An office program copies a picture of the text along with the text.
  if (!files?.length || ["text/plain", "text/html"].every((type) => types.includes(type))) return;
  event.preventDefault();
  offer(files);
});

for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
  document.addEventListener(type, (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    form.classList.toggle("dropping", type === "dragover");
    if (type === "drop") offer(event.dataTransfer.files);
  });
}
