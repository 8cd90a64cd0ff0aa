// Keeps the tab current while it is open.
import { morph } from "./morph.js";

// Moves the countdowns on, and covers a missed event.
const interval = 15_000;

let latest = 0;

// Drops a redraw that is on its way, because it shows the time before a change.
export function outdate() {
  latest++;
}

export async function redraw() {
  const turn = ++latest;
  const html = await fetch(location.href).then((reply) => reply.ok && reply.text()).catch(() => false);
  if (turn !== latest) return;
  document.getElementById("closed").hidden = Boolean(html);
  if (!html) return;
  const fresh = new DOMParser().parseFromString(html, "text/html");
  holdingPlace(() => morph(document.getElementById("app"), fresh.getElementById("app")));
  document.dispatchEvent(new Event("redrawn"));
}

// Keeps the row or choice that is in use where it is on the screen, as when an account appears above it.
function holdingPlace(change) {
  const top = (row) => row.getBoundingClientRect().top;
  const inUse = [":focus-within", ":hover"].map((state) => document.querySelector(`:is(.row, .account-row, [data-view])${state}`));
  const row = inUse.find((row) => row && scrollY > 0 && top(row) > 0 && top(row) < innerHeight);
  const before = row && top(row);
  // A page that gets shorter would otherwise pull the view up with its end.
  document.body.style.minHeight = scrollY > 0 ? `${scrollY + innerHeight}px` : "";
  change();
  if (row?.isConnected) scrollBy(0, top(row) - before);
}

function redrawIfSeen() {
  if (!document.hidden) redraw();
}

// A browser allows six connections to a server, so one tab listens for all.
// The server stays for as long as that connection does.
function listen() {
  const others = new BroadcastChannel("changes");
  others.onmessage = redrawIfSeen;
  const leaving = new AbortController();
  addEventListener("pagehide", () => leaving.abort(), { once: true });
  const listenForAll = () => new Promise((release) => {
    const events = new EventSource("events");
    events.onmessage = events.onerror = () => {
      others.postMessage(null);
      redrawIfSeen();
    };
    leaving.signal.onabort = () => release(events.close());
  });
  navigator.locks.request("events", { signal: leaving.signal }, listenForAll).catch(() => {});
}

listen();
addEventListener("pageshow", (event) => event.persisted && location.reload());
document.addEventListener("visibilitychange", redrawIfSeen);
setInterval(redrawIfSeen, interval);
