// The text in question, and the four views of it.

import { $, $$, failure, onDrop, post, show } from "./page.js";

const form = $("#ask");
const box = form.elements.text;
const tabs = $$("[role=tab]");
const settings = (view) => $(`[data-view=${view}]`);
const parts = new Map(); // by request, so that going back to a tab is immediate
let view = "answer";
let asked = { text: "", name: "text" };
let name = asked.name;
let shown;

async function open(chosen) {
  view = chosen;
  const ready = view === "map" || asked.text !== ""; // the map needs no text
  for (const tab of tabs) {
    tab.ariaSelected = tab.id === view;
    tab.tabIndex = tab.id === view ? 0 : -1;
    settings(tab.id).hidden = tab.id !== view || !ready;
  }
  $("#panel").setAttribute("aria-labelledby", view);
  $("#waiting").hidden = ready;
  remember();
  const filled = [...new FormData(settings(view))].filter(([, value]) => value.trim());
  const text = view === "map" ? { texts: asked.text ? { [asked.name]: asked.text } : {} } : asked;
  const request = (shown = [`/view/${view}`, { ...text, ...Object.fromEntries(filled) }]);
  await show(async () => {
    if (!ready) return "";
    const key = JSON.stringify(request);
    if (!parts.has(key)) parts.set(key, await (await post(...request)).text());
    return parts.get(key);
  });
}

function ask() {
  asked = { text: box.value, name };
  parts.clear();
  settings("explain").reset();
  return open(view);
}

async function read(file) {
  const body = new FormData();
  body.append("file", file);
  try {
    ({ text: box.value, name } = await (await post("/api/text", body)).json());
    count();
    await ask();
  } catch (error) {
    $("#waiting").hidden = true;
    await show(async () => failure(error));
  }
}

async function saveReport(button) {
  const [path, body] = shown;
  button.disabled = true;
  try {
    const href = URL.createObjectURL(await (await post(`${path}?whole=true`, body)).blob());
    Object.assign(document.createElement("a"), { href, download: `${path.split("/").pop()}.html` }).click();
  } catch (error) {
    button.parentElement.after(failure(error));
  }
  button.disabled = false;
}

async function suggest({ target }) {
  const response = await fetch(`/api/authors?${new URLSearchParams({ search: target.value, limit: 20 })}`);
  const { authors = [] } = await response.json();
  $("#names").replaceChildren(...authors.filter((each) => !each.background).map((each) => new Option("", each.author)));
}

function count() {
  const length = box.value.length.toLocaleString("en");
  const label = $("#length").dataset.label.replace("#", length);
  $("#length").textContent = box.value ? (name === "text" ? label : `${name} · ${label}`) : "";
}

/** The text outlasts a visit to another page or language, but not the browser's tab. */
function remember() {
  try {
    sessionStorage.kakite = JSON.stringify({ text: box.value, name, view, ready: asked.text === box.value });
  } catch {
    sessionStorage.removeItem("kakite"); // too long to keep
  }
}

form.onsubmit = (event) => {
  event.preventDefault();
  ask();
};
box.oninput = () => {
  name = "text";
  count();
};
box.onkeydown = (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && !event.isComposing) form.requestSubmit();
};
$("#file").onchange = async ({ target }) => {
  await read(target.files[0]);
  target.value = ""; // so that the same file can be chosen again
};
onDrop(({ files }) => read(files[0]));
addEventListener("pagehide", remember);

tabs.forEach((tab, place) => {
  tab.onclick = () => (box.value === asked.text ? open(tab.id) : ((view = tab.id), ask()));
  tab.onkeydown = (event) => {
    const to = { ArrowLeft: place - 1, ArrowRight: (place + 1) % tabs.length, Home: 0, End: -1 }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    tabs.at(to).focus();
    tabs.at(to).click();
  };
  settings(tab.id).onchange = ({ target }) => target.matches("select") && open(view);
  settings(tab.id).onsubmit = (event) => {
    event.preventDefault();
    open(view);
  };
});
for (const event of ["input", "focusin"]) {
  settings("explain").addEventListener(event, (each) => each.target.list && suggest(each));
}

$("#result").onclick = ({ target }) => {
  if (target.matches("[data-saves]")) saveReport(target);
  const { opens, ...values } = target.dataset;
  if (!opens) return;
  for (const [field, value] of Object.entries(values)) settings(opens).elements[field].value = value;
  $(`#${opens}`).focus();
  open(opens);
};

const kept = JSON.parse(sessionStorage.kakite ?? "null");
if (kept) {
  ({ text: box.value, name, view } = kept);
  if (kept.ready) asked = { text: box.value, name };
}
count();
open(view);
