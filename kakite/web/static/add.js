// Gathering files, folders and archives, and sending them.

import { $, onDrop, post, Refusal, show } from "./page.js";

const form = $("#add");
let chosen = []; // [path, file]

const size = () => chosen.reduce((sum, [, file]) => sum + file.size, 0);

function choose(files) {
  chosen = files;
  const tops = [...new Set(files.map(([path]) => path.split("/")[0]))];
  const names = tops.slice(0, 3).join(", ") + (tops.length > 3 ? ", …" : "");
  const bytes = size() < 1e6 ? `${Math.ceil(size() / 1e3)} kB` : `${(size() / 1e6).toFixed(1)} MB`;
  const count = $("#chosen").dataset.label.replace("#", files.length.toLocaleString("en"));
  const parts = files.length > 1 ? [names, count, bytes] : [names, bytes];
  $("#chosen").textContent = files.length ? parts.join(" · ") : "";
}

async function walk(entry) {
  if (entry.isFile) return [[entry.fullPath.slice(1), await new Promise((...ends) => entry.file(...ends))]];
  const reader = entry.createReader();
  const found = [];
  // A folder is listed a hundred entries at a time.
  for (let batch; (batch = await new Promise((...ends) => reader.readEntries(...ends))).length; ) {
    found.push(await Promise.all(batch.filter(({ name }) => name !== ".git").map(walk)));
  }
  return found.flat(2);
}

onDrop(async ({ items }) => {
  // The items last only until the first await.
  const dropped = [...items].filter(({ kind }) => kind === "file").map((item) => [item.webkitGetAsEntry(), item.getAsFile()]);
  const files = await Promise.all(dropped.map(([entry, file]) => (entry?.isDirectory ? walk(entry) : [[file.name, file]])));
  choose(files.flat());
  form.elements.author.focus();
});

for (const input of [$("#files"), $("#folder")]) {
  input.onchange = () => {
    choose([...input.files].map((file) => [file.webkitRelativePath || file.name, file]));
    input.value = "";
  };
}

async function send() {
  const body = new FormData(form);
  const pasted = $("#pasted").value;
  if (!chosen.length && !pasted.trim()) throw new Refusal(form.dataset.nothing);
  if (size() > form.dataset.largest) throw new Refusal(form.dataset.tooLarge);
  for (const [path, file] of chosen) body.append("files", file, path);
  // The byte order mark settles the encoding.
  if (pasted.trim()) body.append("files", new Blob(["\ufeff", pasted]), "pasted.txt");
  const summary = await (await post("/view/added", body)).text();
  choose([]);
  form.reset();
  return summary;
}

form.onsubmit = async (event) => {
  event.preventDefault();
  const button = form.querySelector("button.primary");
  button.disabled = true;
  await show(send);
  button.disabled = false;
  ($("#result a") ?? button).focus();
};
