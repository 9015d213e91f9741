// What the user does, handed to the module for it.

import { alone, submit, undo } from "./forms.js";
import { dismiss, settle, show } from "./page.js";
import { upload } from "./upload.js";

addEventListener("submit", (event) => {
  const { api, undo: address } = event.target.dataset;
  if (!api) return;
  event.preventDefault();
  if (event.submitter?.ariaDisabled && event.submitter.id !== "again") return;
  const again = /decisions|restatements/.test(api) ? address || location.href : undefined;
  alone(() => submit(event.target, event.submitter), again);
});

addEventListener("click", (event) => {
  const link = event.target.closest("a[data-swap]");
  if (link && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    alone(() => show(link.href));
  }
  if (event.target.closest("[data-undo-last]")) undo();
  if (event.target.closest("[data-dismiss]")) dismiss();
});

addEventListener("change", ({ target }) => {
  if (target.type === "file") {
    const files = [...target.files];
    target.value = ""; // so that the same file can be chosen again, once it is mended
    if (files.length) alone(() => upload(files));
  }
  if ("all" in target.dataset) {
    for (const box of target.form.querySelectorAll("[name='ids[]']")) box.checked = target.checked;
  }
  if ("auto" in target.dataset) target.form.requestSubmit(target.form.querySelector("#again"));
});

addEventListener("keydown", (event) => {
  const typing = event.target.matches("input:not([type=checkbox]), textarea, select");
  if (event.key === "Escape") {
    dismiss();
    if (typing) event.target.blur();
  }
  if (event.key === "Enter" && event.target.matches("textarea")) {
    if (event.ctrlKey || event.metaKey) event.target.form.requestSubmit();
  } else if (event.key === "Enter" && (event.repeat || event.target.name === "ids[]")) {
    event.preventDefault(); // held down it would decide link after link, and on a tick approve all
  }
  if (typing || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  const keyed = document.querySelectorAll(`[aria-keyshortcuts="${CSS.escape(event.key.toLowerCase())}"]`);
  const control = [...keyed].find((element) => !element.closest("details:not([open]) > :not(summary)"));
  if (!control) return;
  event.preventDefault();
  if (control.matches("input:not([type=checkbox])")) control.focus();
  else control.click();
});

for (const name of ["dragover", "dragleave", "drop"]) {
  addEventListener(name, (event) => {
    const zone = document.querySelector(".drop");
    if (!zone) return;
    event.preventDefault();
    zone.classList.toggle("over", name === "dragover");
    if (name === "drop") alone(() => upload([...event.dataTransfer.files]));
  });
}

// A sign-in link has the token after its #, which no server log and no referrer sees.
function signIn() {
  const form = document.querySelector("#sign-in");
  if (!form || !location.hash.startsWith("#rg_")) return;
  form.elements.token.value = location.hash.slice(1);
  history.replaceState(null, "", location.pathname);
  form.requestSubmit();
}

addEventListener("hashchange", signIn);
signIn();
settle();
document.body.classList.add("ready");
