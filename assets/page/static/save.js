// Sends a control's value to Brimline, and shows a refusal beside it for as long as that holds.
import { outdate, redraw } from "./live.js";
import { unsaved } from "./morph.js";
import { review } from "./review.js";
import { announce } from "./toast.js";

export const isText = (target) => target.matches("input[type=text]");

// A new entry of a list, and a part of a form, are not saved when the user leaves them.
export const savedOnRequest = (control) => Boolean(control.closest(".adder, [data-part]"));

// The inputs that are sent along with a switch or a button.
const partsOf = (control) => [...(document.getElementById(control.dataset.sends)?.querySelectorAll("[data-part]") ?? [])];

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
    const stillUnsaved = partsOf(control).some((part) => unsaved.has(part));
    const expired = shown.banners !== banners() || Date.now() - shown.at > errorLife;
    if (expired && !stillUnsaved) showError(control, "");
  }
});

const valueOf = (control) => (control.type === "checkbox" ? String(control.checked) : control.value);

const needsReview = 202;

function post(values) {
  return fetch("change", {
    method: "POST",
    body: new URLSearchParams(values),
    keepalive: true, // closing the window does not cancel it
    referrerPolicy: "same-origin", // with no referrer at all, some browsers leave out Origin too
  })
    .then(async (reply) => ({ ok: reply.ok, status: reply.status, words: (await reply.text()).trim() }))
    .catch(() => ({ ok: false, words: "Brimline is not answering, so nothing was changed." }));
}

// A change that the user cancels in its review is not ok, and has no words.
async function send(values) {
  let reply = await post(values);
  while (reply.status === needsReview) {
    const answer = await review(reply.words);
    reply = answer ? await post({ ...values, answer }) : { ok: false, words: "" };
  }
  return reply;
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
  const parts = Object.fromEntries(partsOf(control).map((part) => [part.dataset.part, valueOf(part)]));
  const { ok, words } = await send({ ...parts, name: control.name, value });
  control.ariaBusy = null;
  if (ok) accepted++;
  if (valueOf(control) !== value) {
    // It was changed again meanwhile. Text that is still being typed is saved when it is left.
    if (!isText(control) || control !== document.activeElement) save(control);
    return;
  }
  // A change that was accepted meanwhile may have removed the reason for this refusal.
  if (!ok && accepted !== acceptedBefore && isText(control) && !savedOnRequest(control)) return save(control);
  // Refused text stays, to be corrected. Any other control goes back at once, since no redraw may come.
  if (!ok && !isText(control)) revert(control);
  showError(control, ok ? "" : words);
  if (ok) {
    const savedParts = partsOf(control).filter((part) => valueOf(part) === parts[part.dataset.part]);
    for (const saved of [control, ...savedParts]) unsaved.delete(saved);
    reconsiderRefusals();
  }
  await redraw();
  if (ok) announce(words || control.dataset.done || "Saved");
}

// One setting can be refused because of another, as a pause below the warning is.
function reconsiderRefusals() {
  for (const control of passing.keys()) showError(control, "");
  for (const field of unsavedTexts()) {
    if (refused.get(field) === field.value && !savedOnRequest(field)) save(field);
  }
}

export function revert(control) {
  unsaved.delete(control);
  if (control.type === "checkbox") control.checked = control.defaultChecked;
  else if (control.options) control.selectedIndex = Math.max(0, [...control.options].findIndex((o) => o.defaultSelected));
  else if (isText(control)) control.value = control.defaultValue;
  showError(control, "");
}
