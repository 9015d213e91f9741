// A chosen or dropped file is sent, and then rehearsed.

import { send } from "./api.js";
import { show, tell, dismiss } from "./page.js";

export async function upload(files) {
  const [file] = files;
  const { megabytes } = document.querySelector(".drop").dataset;
  if (files.length !== 1) throw new Error("Drop one file at a time.");
  if (file.size > megabytes * 1e6) throw new Error(`${file.name} is larger than the limit of ${megabytes} MB.`);
  tell(`Sending ${file.name}…`);
  const sent = await (await send("POST", `/api/uploads?name=${encodeURIComponent(file.name)}`, file)).json();
  const job = await (await send("POST", "/api/jobs/import", { upload: sent.id, dry_run: true })).json();
  dismiss();
  await show(`/jobs/${job.id}`);
}
