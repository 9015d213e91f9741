// Requests to the API, and a form's fields as their JSON body.

export async function send(method, path, body) {
  const file = body instanceof File;
  const response = await fetch(path, {
    method,
    headers: { "Content-Type": file ? "application/octet-stream" : "application/json" },
    body: file ? body : JSON.stringify(body),
  });
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({ detail: response.statusText }));
  throw Object.assign(new Error(detail), { status: response.status });
}

// `name[]` makes a list and `name.key` an object. An empty field is left out, unless it has data-empty.
export function fields(form, submitter) {
  const body = {};
  for (const field of form.elements) {
    const chosen = field.type === "submit" ? field === submitter : field.type !== "checkbox" || field.checked;
    const meant = field.value || "empty" in (field.selectedOptions?.[0] ?? field).dataset;
    if (!field.name || !chosen || !meant) continue;
    const [name, key] = field.name.split(".");
    if (name.endsWith("[]")) (body[name.slice(0, -2)] ??= []).push(field.value);
    else if (key) (body[name] ??= {})[key] = field.value;
    else body[name] = field.value;
  }
  return body;
}
