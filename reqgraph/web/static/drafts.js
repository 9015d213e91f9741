// What is typed or ticked in a field with data-draft outlives the page's being shown anew.
// A text waits in the tab until it is sent. A tick, which is easily forgotten, ends with the visit.

const ticks = new Map();
const drafted = () => document.querySelectorAll("[data-draft]");

export function keepDrafts() {
  for (const field of drafted()) {
    const key = field.dataset.draft;
    if (field.type === "checkbox") ticks.set(key, field.checked);
    else if (field.value === field.defaultValue) sessionStorage.removeItem(key);
    else sessionStorage.setItem(key, field.value);
  }
}

export function restoreDrafts() {
  for (const field of drafted()) {
    const key = field.dataset.draft;
    if (field.type === "checkbox") field.checked = ticks.get(key) ?? field.defaultChecked;
    else field.value = sessionStorage.getItem(key) ?? field.defaultValue;
  }
}

addEventListener("pagehide", keepDrafts);
