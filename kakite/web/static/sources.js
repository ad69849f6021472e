// The list of what has been dropped, chosen or pasted. Each entry is read as one corpus, with
// options of its own.

import { $, $$, copy, counted, memory, on, onDrop, Refusal } from "./page.js";

const TABLE = /\.(csv|tsv|xlsx|xlsm)$/i;
const top = ([path]) => path.split("/")[0];
const tops = (files) => [...new Set(files.map(top))];
const size = (files) => files.reduce((sum, [, file]) => sum + file.size, 0);

/**
 * Each is { files: [[path, file]], options }. A pasted one has its `text`, and outlasts a reload.
 * Of a dropped one only the names do, as `gone`: a browser keeps no hold on its files.
 */
let sources = [];
let taken = (memory.taken ?? []).map(restored); // by the add that is under way
let gone = []; // the names that must be dropped again
let changed = () => {};

function pasted({ name, text, options }) {
  // The byte order mark settles the encoding.
  return { name, text, options, files: [[name, new Blob(["\ufeff", text])]] };
}

function restored(kept) {
  return kept.gone ? { ...kept, files: [] } : pasted(kept);
}

const keepable = (list) => list.map(({ files, ...rest }) => (rest.text ? rest : { gone: rest.gone ?? tops(files) }));

function set(list) {
  sources = list.filter(({ files }) => files.length);
  const listed = new Set(sources.flatMap(({ files }) => tops(files)));
  gone = [...gone, ...list.flatMap((each) => each.gone ?? [])].filter((name) => !listed.has(name));
  [memory.listed, memory.taken] = [keepable(sources), keepable(taken)];
  draw();
  changed();
}

function card(source) {
  const card = Object.assign(copy("#source"), { source });
  for (const name of tops(source.files).slice(0, 30)) {
    const chip = copy("#chip");
    $("bdi", chip).textContent = $("button", chip).value = name;
    $("button", chip).ariaLabel = $("button", chip).title.replace("#", () => name);
    $(".chips", card).append(chip);
  }
  const bytes = size(source.files);
  const measure = bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
  const count = source.files.length > 1 ? `${counted($(".size", card).dataset.label, source.files.length)} · ` : "";
  $(".size", card).textContent = count + measure;
  for (const control of $$("[name]", card)) control.value = source.options[control.name] ?? control.value;
  source.options.role = $("[name=role]", card)?.value;
  return card;
}

/** A card that is there already is left alone, since someone may be typing in it. */
export function draw() {
  $("#gone").hidden = !gone.length;
  $("#gone bdi").textContent = gone.slice(0, 30).join(" · ") + (gone.length > 30 ? " …" : "");
  const cards = $$("#sources > *");
  for (const each of cards) if (!sources.includes(each.source)) each.remove();
  sources.forEach((source, place) => {
    if (!cards.some((each) => each.source === source)) $("#sources").insertBefore(card(source), $("#sources").children[place] ?? null);
  });
}

export const paste = (name, text, options) => set([...sources, pasted({ name, text, options })]);

/** Take everything off the list, for an add. */
export function take() {
  const batch = sources;
  [taken, gone] = [[...taken, ...batch], []];
  set([]);
  return batch;
}

/** That add has ended. If it failed, what it took is back on the list. */
export function settle(failed, batch = taken) {
  taken = taken.filter((each) => !batch.includes(each));
  memory.taken = keepable(taken);
  if (failed) set([...batch, ...sources]);
}

/** The request that sends every entry to `path`, for a `Result`. */
export function request(path, fields = {}) {
  if (!sources.length) return null;
  const [sent, options] = [sources, JSON.stringify({ ...fields, sources: sources.map((each) => each.options) })];
  const body = () => {
    const { largest, tooLarge } = $("#sources").dataset;
    if (size(sent.flatMap(({ files }) => files)) > largest) throw new Refusal(tooLarge);
    const form = new FormData();
    form.append("options", options);
    sent.forEach(({ files }, place) => files.forEach(([name, file]) => form.append(place, file, name)));
    return form;
  };
  return { path, texts: sent, settings: options, body };
}

/** Move what the server has read of each entry, such as a table's first rows, into its card. */
export function arrived(element) {
  const cards = $$("#sources > *");
  for (const part of $$("template[data-source]", element)) {
    const card = cards[part.dataset.source];
    if (!card) continue;
    const focused = $(".read select:focus", card)?.dataset.column;
    $(".read", card).replaceChildren(part.content);
    $$(".read select", card).find(({ dataset }) => dataset.column === focused)?.focus();
    if (part.dataset.author && card.source.options.author === undefined) $("[name=author]", card).value = part.dataset.author;
  }
}

function choose(files) {
  // Tables that come by themselves each get their own menus.
  const apart = files.every(([path]) => TABLE.test(path) && !path.includes("/"));
  set([...sources, ...(apart ? files.map((file) => [file]) : [files]).map((each) => ({ files: each, options: {} }))]);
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

/** Take drops and choices from now on, and call `update` whenever the list is another. */
export function gather(update) {
  set((memory.listed ?? []).map(restored));
  changed = update;
  onDrop(async ({ items }) => {
    // The items last only until the first await.
    const dropped = [...items].filter(({ kind }) => kind === "file").map((item) => [item.webkitGetAsEntry(), item.getAsFile()]);
    const files = await Promise.all(dropped.map(([entry, file]) => (entry?.isDirectory ? walk(entry) : [[file.name, file]])));
    choose(files.flat());
  });
}

on("change", ".dropzone input", (input) => {
  choose([...input.files].map((file) => [file.webkitRelativePath || file.name, file]));
  input.value = "";
});
on("click", ".source [data-clears]", (button) => {
  const { source } = button.closest(".source");
  const files = source.files.filter((file) => button.value && top(file) !== button.value);
  set(sources.map((each) => (each === source ? { ...source, files } : each)));
  $(".dropzone button").focus();
});
on("input", ".source [name]", (control) => {
  const { options } = control.closest(".source").source;
  options[control.name] = control.type === "checkbox" ? control.checked : control.value;
  // With another header, the columns have other names.
  if (control.name === "no_header" || control.name === "encoding") for (const name in options) if (name.endsWith("_column")) delete options[name];
});
on("input", ".source [data-column]", (menu) => {
  const { options } = menu.closest(".source").source;
  if (menu.dataset.role) options[`${menu.dataset.role}_column`] = "";
  for (const other of $$("[data-column]", menu.closest("table"))) if (menu.value && other.dataset.role === menu.value) other.value = other.dataset.role = "";
  if (menu.value) options[`${menu.value}_column`] = menu.dataset.column;
  menu.dataset.role = menu.value;
});
on("change", ".source", () => changed());
on("click", ".source [data-renames]", (button) => {
  const card = button.closest(".source");
  $("[name=author]", card).value = card.source.options.author = button.dataset.renames;
  changed();
});
