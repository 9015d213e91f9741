// Showing a page that the server rendered without a reload, and telling the user what happened.

import { keepDrafts, restoreDrafts } from "./drafts.js";

const UNSEEN = 300; // ms. Nobody has read a page sooner, so a key or a click was meant for the last.
const POLL = 400;
const place = () => location.pathname + location.search;
let shown = place();
let latest = 0;
let polling;

async function load(address) {
  const response = await fetch(address);
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  if (!fresh.querySelector("#app")) throw new Error(`The server answers with status ${response.status}.`);
  return fresh;
}

export async function show(address = location.href) {
  const turn = ++latest;
  clearTimeout(polling);
  const fresh = await load(address);
  if (turn === latest) swap(fresh, address);
}

function swap(fresh, address) {
  const focused = document.activeElement?.id;
  const moved = new URL(address, location).pathname !== location.pathname;
  const buttons = fresh.querySelectorAll("[data-api] button");
  for (const button of buttons) button.ariaDisabled = "true";
  setTimeout(() => buttons.forEach((button) => (button.ariaDisabled = null)), UNSEEN);
  keepDrafts();
  document.querySelector("#app").replaceWith(fresh.querySelector("#app"));
  document.title = fresh.title;
  history[moved ? "pushState" : "replaceState"](null, "", address);
  shown = place();
  if (moved) scrollTo(0, 0);
  settle();
  const target = (focused && document.getElementById(focused)) || document.querySelector("main");
  target.focus({ preventScroll: true });
}

export function settle() {
  restoreDrafts();
  // Not scrollIntoView, which also moves the place from which Tab goes on.
  for (const list of document.querySelectorAll(".side, .waiting ul")) {
    const [box, current] = [list, list.querySelector("[aria-current]") ?? list].map((e) => e.getBoundingClientRect());
    list.scrollBy(current.x - box.x - (box.width - current.width) / 2, current.y - box.y - (box.height - current.height) / 2);
  }
  if (document.querySelector("[data-poll]")) polling = setTimeout(poll, POLL);
}

// While a job runs only its progress is replaced, so that no click and no focus is lost.
async function poll() {
  const turn = latest;
  const fresh = await load(location.href).catch(fail);
  if (turn !== latest) return;
  const progress = fresh?.querySelector("[data-poll]");
  if (fresh && !progress) return swap(fresh, location.href);
  if (progress) document.querySelector("[data-poll]").replaceWith(progress);
  polling = setTimeout(poll, progress ? POLL : 5 * POLL);
}

let hiding;

export function tell(text, { undo = false, failed = false } = {}) {
  const toast = document.querySelector("#toast");
  toast.querySelector("p").textContent = text;
  toast.querySelector("[data-undo-last]").hidden = !undo;
  toast.className = failed ? "shown failed" : "shown";
  clearTimeout(hiding);
  if (!failed) hiding = setTimeout(dismiss, 8000);
}

export function dismiss() {
  document.querySelector("#toast").className = "";
}

export function fail(error) {
  tell(error instanceof TypeError ? "The server does not answer." : error.message, { failed: true });
}

addEventListener("popstate", () => place() === shown || location.reload());
