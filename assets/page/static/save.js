// Sends a control's value to Brimline, and shows a refusal beside it for as long as that holds.
import { outdate, redraw } from "./live.js";
import { unsaved } from "./morph.js";
import { announce } from "./toast.js";

export const isText = (target) => target.matches("input[type=text]");

// A new entry of a list is saved only on request.
export const isNewEntry = (control) => Boolean(control.closest(".adder"));

export const unsavedTexts = () =>
  [...document.querySelectorAll("input[type=text]")].filter((field) => unsaved.has(field) && field.value !== field.defaultValue);

const banners = () => document.getElementById("banners").textContent;

// The errors of switches, menus and buttons. Those controls show the saved state again, so their errors expire.
const passing = new Map();
const errorLife = 10_000;

// The text that each field held when it was last refused.
const refused = new WeakMap();

function showError(control, words) {
  refused.set(control, words ? control.value : null);
  const place = document.getElementById(`${control.name}-error`);
  if (place) place.textContent = words && isText(control) ? `Not saved. ${words}` : words;
  control.ariaInvalid = words ? "true" : null;
  if (words && !isText(control)) passing.set(control, { at: Date.now(), banners: banners() });
  else passing.delete(control);
}

document.addEventListener("redrawn", () => {
  for (const [control, shown] of passing) {
    if (shown.banners !== banners() || Date.now() - shown.at > errorLife) showError(control, "");
  }
});

function send(name, value) {
  return fetch("change", {
    method: "POST",
    body: new URLSearchParams({ name, value }),
    keepalive: true, // closing the window does not cancel it
    referrerPolicy: "same-origin", // with no referrer at all, some browsers leave out Origin too
  })
    .then(async (reply) => ({ ok: reply.ok, words: (await reply.text()).trim() }))
    .catch(() => ({ ok: false, words: "Brimline is not answering." }));
}

function valueOf(control) {
  if (control.type === "checkbox") return String(control.checked);
  if (!control.hasAttribute("data-choices")) return control.value;
  const choices = [...control.closest("section").querySelectorAll("[data-choice]")];
  return String(new URLSearchParams(choices.map((box) => [box.dataset.choice, box.checked])));
}

const underWay = new Set();

// Resolves when no text is being saved.
export async function textsSettled() {
  while (underWay.size) await Promise.all(underWay);
}

export function save(control) {
  if (control.ariaBusy) return;
  const saving = saveNow(control).finally(() => underWay.delete(saving));
  if (isText(control)) underWay.add(saving);
}

// How many changes Brimline has accepted.
let accepted = 0;

async function saveNow(control) {
  const value = valueOf(control);
  const acceptedBefore = accepted;
  unsaved.add(control);
  control.ariaBusy = "true";
  outdate();
  const { ok, words } = await send(control.name, value);
  control.ariaBusy = null;
  if (ok) accepted++;
  if (valueOf(control) !== value) {
    // It was changed again meanwhile. Text that is still being typed is saved when it is left.
    if (!isText(control) || control !== document.activeElement) save(control);
    return;
  }
  // A change that was accepted meanwhile may have removed the reason for this refusal.
  if (!ok && accepted !== acceptedBefore && isText(control) && !isNewEntry(control)) return save(control);
  showError(control, ok ? "" : words);
  // Refused text stays, to be corrected.
  if (ok || !isText(control)) unsaved.delete(control);
  if (ok) reconsiderRefusals();
  await redraw();
  if (ok) announce(words || control.dataset.done || "Saved");
}

// One setting can be refused because of another, as a pause below the warning is.
function reconsiderRefusals() {
  for (const control of passing.keys()) showError(control, "");
  for (const field of unsavedTexts()) {
    if (refused.get(field) === field.value && !isNewEntry(field)) save(field);
  }
}

export function revert(control) {
  unsaved.delete(control);
  control.value = control.defaultValue;
  showError(control, "");
}
