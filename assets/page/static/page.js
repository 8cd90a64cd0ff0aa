// Turns clicks and keys into saves, copies and moves between tabs.
import { redraw } from "./live.js";
import { unsaved } from "./morph.js";
import { isText, revert, save, savedOnRequest, textsSettled, unsavedTexts } from "./save.js";
import { announce } from "./toast.js";

async function copy(source) {
  try {
    await navigator.clipboard.writeText(source.dataset.text);
    announce("Copied");
  } catch {
    getSelection().selectAllChildren(source);
    announce("The browser would not copy. The text is selected.");
  }
}

// Set once the user has been told that leaving loses text.
let warned = false;

async function leaveFor(address) {
  // Not every browser moves the focus to a link that is clicked.
  if (!warned) unsavedTexts().filter((field) => !savedOnRequest(field)).forEach(save);
  await textsSettled();
  const [field] = unsavedTexts();
  if (field && !warned) {
    warned = true;
    field.focus();
    announce("This is not saved. Correct it, or choose the tab again to drop it.", 5000);
    return;
  }
  unsavedTexts().forEach(revert);
  location.assign(address);
}

function follow(link, event) {
  const address = link.getAttribute("href");
  if (event.ctrlKey || event.metaKey || event.shiftKey || address.startsWith("#")) return;
  if (link.hasAttribute("data-view")) {
    // Another view of this tab is drawn in place, which keeps the focus and the scrolling.
    event.preventDefault();
    history.replaceState(null, "", address);
    redraw();
  } else if (unsavedTexts().length) {
    event.preventDefault();
    leaveFor(address);
  }
}

addEventListener("beforeunload", (event) => unsavedTexts().some((field) => !field.ariaBusy) && event.preventDefault());

document.addEventListener("input", ({ target }) => {
  unsaved.add(target);
  warned = false;
});

document.addEventListener("change", ({ target }) => isText(target) || target.dataset.part || save(target));

document.addEventListener("focusout", ({ target }) => {
  // Looking at another window is not leaving the field.
  if (isText(target) && unsaved.has(target) && document.hasFocus() && !savedOnRequest(target)) save(target);
});

document.addEventListener("keydown", ({ target, key, isComposing, repeat }) => {
  if (!isText(target) || isComposing || repeat) return;
  if (key === "Enter" && target.dataset.part) save(target.closest("[data-form]").querySelector("button[data-sends]"));
  else if (key === "Enter" && unsaved.has(target)) save(target);
  if (key === "Escape") revert(target);
});

// The user may be back from a terminal, having changed an agent's files, which nothing watches.
addEventListener("focus", redraw);

let firstClickWasOnButton = false;

document.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  const link = event.target.closest("a[href]");
  if (event.detail <= 1) firstClickWasOnButton = Boolean(button);
  // A button's work can move another control under the pointer, before the second half of a double click.
  if (event.detail > 1 && firstClickWasOnButton) event.preventDefault();
  else if (link) follow(link, event);
  else if (button?.dataset.copy) copy(document.getElementById(button.dataset.copy));
  else if (button?.dataset.submits) save(document.getElementById(button.dataset.submits));
  else if (button?.name) save(button);
});
