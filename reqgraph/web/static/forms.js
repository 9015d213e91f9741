// A form with data-api goes to the API. Then the page shows data-next, or itself anew.

import { fields, send } from "./api.js";
import { fail, show, tell } from "./page.js";

const UNDO = "undo";
const undoable = () => JSON.parse(sessionStorage.getItem(UNDO) ?? "[]");
const keep = (steps) => sessionStorage.setItem(UNDO, JSON.stringify(steps.slice(-100)));

let running = Promise.resolve(true);

// One thing at a time: a second key must not decide on a link that is not yet shown.
// If it is refused, the page shows what is now at the address `again`.
export function alone(work, again) {
  if (document.body.ariaBusy) return;
  document.body.ariaBusy = "true";
  running = work()
    .then(() => true)
    .catch(async (error) => {
      fail(error);
      if (error.status === 401 || (again && error.status < 500)) await show(again).catch(fail);
    })
    .finally(() => (document.body.ariaBusy = null));
}

export async function submit(form, submitter) {
  const options = { ...form.dataset, ...submitter?.dataset };
  const [method, path] = options.api.split(" ");
  const body = fields(form, submitter);
  const note = "noted" in options && document.querySelector("#note");
  if (note) body.note = note.value;
  if ("needsIds" in options && !body.ids) return tell("Tick at least one first.");
  if (options.confirm && !confirm(options.confirm)) return;
  const response = await send(method, path, body);
  if (options.save) return save(await response.blob(), options.save);
  if (method === "DELETE" && response.status === 204) sessionStorage.clear();
  if (response.status === 204) return location.replace(options.next ?? location.pathname + location.search);
  const result = await response.json();
  const decided = [result].flat();
  if (note) note.value = "";
  if (body.action === "undone") forget(body.ids[0]);
  if ("undo" in options) {
    form.reset();
    keep([...undoable(), { ids: decided.map(({ id }) => id), address: options.undo || location.href, what: summary(decided) }]);
  }
  await show(options.next?.replace("{id}", result.id));
  if ("undo" in options) tell(summary(decided), { undo: true });
  if (result.token) reveal(result);
}

// A decision that is still on its way is the one meant. If it fails, nothing else is undone.
export async function undo() {
  if (!document.body.ariaBusy || (await running)) alone(undoLast);
}

async function undoLast() {
  const steps = undoable();
  const last = steps.pop();
  if (!last) return tell("There is nothing to undo.");
  await send("POST", "/api/decisions", { action: "undone", ids: last.ids }).catch((error) => {
    if ([400, 404, 409].includes(error.status)) keep(steps); // it must not block the ones before
    throw error;
  });
  keep(steps);
  await show(last.address);
  tell(`Undone. It was: ${last.what}`, { undo: steps.length > 0 });
}

// What a page's own button has undone is not undone twice.
function forget(id) {
  const steps = undoable();
  const step = steps.findLast(({ ids }) => ids.includes(id));
  if (step) step.ids = step.ids.filter((other) => other !== id);
  keep(steps.filter(({ ids }) => ids.length));
}

function summary(decided) {
  const { status, source, relation, target, text } = decided.at(-1);
  const verb = status[0].toUpperCase() + status.slice(1);
  if (decided.length > 1 && decided.every((one) => one.status === status)) return `${verb} ${decided.length}.`;
  return `${verb}: ${text ?? `${source} ${relation.replace(/[A-Z]/g, " $&").toLowerCase()} ${target}`}`;
}

function save(blob, name) {
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(blob), download: name });
  link.click();
  URL.revokeObjectURL(link.href);
}

function reveal({ name, token }) {
  const box = document.querySelector("#issued");
  box.hidden = false;
  box.querySelector("b").textContent = name;
  box.querySelector("input").value = `${location.origin}/sign-in#${token}`;
  box.querySelector("input").select();
}
