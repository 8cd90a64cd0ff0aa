// Saves each change as it is made, and copies texts.
import { outdate, redraw } from "./live.js";
import { unsaved } from "./morph.js";

const toast = document.getElementById("toast");
let toastTimer;

function announce(words) {
  toast.textContent = words;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (toast.textContent = ""), 1600);
}

function showError(control, words) {
  document.getElementById(`${control.name}-error`).textContent = words;
  control.ariaInvalid = words ? "true" : null;
}

// Resolves to the reason for a refusal, or to "".
function send(name, value) {
  return fetch("change", {
    method: "POST",
    body: new URLSearchParams({ name, value }),
    keepalive: true, // a click on another tab saves the field that is left
    referrerPolicy: "same-origin", // with no referrer at all, some browsers leave out Origin too
  }).then(
    async (reply) => (reply.ok ? "" : (await reply.text()).trim()),
    () => "Not saved: Brimline is not answering.",
  );
}

function valueOf(control) {
  if (control.type === "checkbox") return String(control.checked);
  if (!control.hasAttribute("data-choices")) return control.value;
  const choices = [...control.closest("section").querySelectorAll("[data-choice]")];
  return String(new URLSearchParams(choices.map((box) => [box.dataset.choice, box.checked])));
}

async function save(control) {
  if (control.ariaBusy) return;
  const value = valueOf(control);
  unsaved.add(control);
  control.ariaBusy = "true";
  outdate();
  const refusal = await send(control.name, value);
  control.ariaBusy = null;
  if (valueOf(control) !== value) {
    // It was changed again meanwhile. Text that is still being typed is saved when it is left.
    if (control.type !== "text" || control !== document.activeElement) save(control);
    return;
  }
  showError(control, refusal);
  // Refused text stays, to be corrected.
  if (!refusal || control.type !== "text") unsaved.delete(control);
  await redraw();
  if (!refusal) announce(control.dataset.done ?? "Saved");
}

function revert(control) {
  unsaved.delete(control);
  control.value = control.defaultValue;
  showError(control, "");
}

async function copy(source) {
  try {
    await navigator.clipboard.writeText(source.textContent);
    announce("Copied");
  } catch {
    getSelection().selectAllChildren(source);
    announce("The browser would not copy. The text is selected.");
  }
}

const isText = (target) => target.matches("input[type=text]");

document.addEventListener("input", ({ target }) => unsaved.add(target));

document.addEventListener("change", ({ target }) => isText(target) || target.dataset.choice || save(target));

document.addEventListener("focusout", ({ target }) => {
  // Looking at another window is not leaving the field, and a new entry waits for its button.
  if (isText(target) && unsaved.has(target) && document.hasFocus() && !target.closest(".adder")) save(target);
});

document.addEventListener("keydown", ({ target, key, isComposing }) => {
  if (!isText(target) || isComposing) return;
  if (key === "Enter" && unsaved.has(target)) save(target);
  if (key === "Escape") revert(target);
});

document.addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  if (button?.dataset.copy) copy(document.getElementById(button.dataset.copy));
  else if (button?.dataset.submits) save(document.getElementById(button.dataset.submits));
  else if (button?.name) save(button);
});
