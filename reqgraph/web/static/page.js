// Showing a page that the server rendered without a reload, and telling the user what happened.

let latest = 0;
let polling;

export async function show(address = location.href) {
  const turn = ++latest;
  const response = await fetch(address);
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  if (turn !== latest) return;
  const focused = document.activeElement?.id;
  const moved = new URL(address, location).pathname !== location.pathname;
  document.querySelector("#app").replaceWith(fresh.querySelector("#app"));
  document.title = fresh.title;
  history[moved ? "pushState" : "replaceState"](null, "", address);
  if (moved) scrollTo(0, 0);
  const target = (focused && document.getElementById(focused)) || document.querySelector("main");
  target.focus({ preventScroll: true });
  settle();
}

export function settle() {
  document.querySelector(".waiting [aria-current]")?.scrollIntoView({ block: "nearest", container: "nearest" });
  clearTimeout(polling);
  if (document.querySelector("[data-poll]")) polling = setTimeout(() => show().catch(fail), 400);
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

addEventListener("popstate", () => location.hash || location.reload());
