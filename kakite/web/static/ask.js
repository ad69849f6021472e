// The text in question, and the views of it.

import { $, $$, counted, failure, memory, on, onDrop, Refusal, send, whenDrawn } from "./page.js";
import { Result } from "./result.js";

memory.view ??= "answer";
memory.files ??= {}; // by box, the name and hash of the file whose text it holds unchanged

const settings = (view = memory.view) => $(`[data-view=${view}]`);

/** The request that the page makes as it stands, or null while something is missing. */
function wanted() {
  const boxes = settings().dataset.texts.split(" ").filter((box) => box && $(`#${box}`).value.trim());
  const missing = boxes.length < settings().dataset.needs || $$("[required]", settings()).some(({ value }) => !value.trim());
  if (missing) return null;
  const texts = boxes.map((box) => ({ text: $(`#${box}`).value, name: $(`#${box}`).dataset.name, ...memory.files[box] }));
  const options = Object.fromEntries([...new FormData(settings())].filter(([, value]) => value.trim()));
  return {
    path: `view/${memory.view}`,
    texts: texts.flatMap(Object.values),
    settings: JSON.stringify(options),
    body: () => ({ texts, options }),
  };
}

const result = new Result("result", wanted);

function label() {
  for (const length of $$("[data-counts]")) {
    const box = $(`#${length.dataset.counts}`);
    if (!box.value) delete memory.files[box.id];
    const characters = box.value.length - (box.value.match(/[\ud800-\udbff]/g)?.length ?? 0);
    const parts = [counted(length.dataset.label, characters), memory.files[box.id]?.name];
    length.textContent = box.value ? parts.filter(Boolean).join(" · ") : "";
  }
}

function open(view = memory.view) {
  memory.view = view;
  for (const tab of $$("[role=tab]")) {
    tab.ariaSelected = tab.id === view;
    tab.tabIndex = tab.id === view ? 0 : -1;
    settings(tab.id).hidden = tab.id !== view;
  }
  $("#panel").setAttribute("aria-labelledby", view);
  $("#waiting").textContent = settings().dataset.waiting;
  label();
  if ($$("[type=number]", settings()).every((input) => input.reportValidity())) result.update();
  else result.clear();
}

/** The pair that a row of the ranking chose belongs to that ranking's text. */
function changed(box, file) {
  memory.files[box] = file;
  if (box === "text" && memory.pairFromRanking) settings("explain").reset();
  if (box === "text") memory.pairFromRanking = false;
  $("#notice").textContent = "";
  label();
}

async function read(files, boxes) {
  try {
    if (files.length > boxes.length) throw new Refusal(counted($("#notice").dataset.tooMany, files.length));
    const texts = await Promise.all(files.map(async (file) => {
      const body = new FormData();
      body.append("file", file);
      return (await send("view/text", body)).json();
    }));
    texts.forEach(({ text, ...file }, place) => {
      $(`#${boxes[place]}`).value = text;
      changed(boxes[place], file);
    });
    if (files.length > 1) $("#notice").textContent = $("#notice").dataset.two;
    open(files.length > 1 ? "same" : memory.view);
  } catch (error) {
    result.clear(failure(error));
  }
}

on("submit", "main form", (form, event) => {
  event.preventDefault();
  open(form.id === "ask" && !settings().dataset.texts ? "answer" : memory.view);
});
on("input", "textarea", ({ id }) => changed(id));
on("input", "[data-view=explain]", () => (memory.pairFromRanking = false));
on("change", "[data-view] :is(select, [type=checkbox])", () => open());
on("keydown", "textarea", ({ form }, event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && form.requestSubmit());
on("change", "[data-fills]", async (input) => {
  await read([...input.files], [input.dataset.fills]);
  input.value = ""; // so that the same file can be chosen again
});
onDrop(({ files }) => {
  const second = files.length === 1 && memory.view === "same" && $("#text").value && !$("#second").value;
  read([...files], second ? ["second"] : ["text", "second"]);
});

on("click", "[role=tab]", ({ id }) => open(id));
on("keydown", "[role=tab]", (tab, event) => {
  const tabs = $$("[role=tab]");
  const place = tabs.indexOf(tab);
  const to = { ArrowLeft: place - 1, ArrowRight: (place + 1) % tabs.length, Home: 0, End: -1 }[event.key];
  if (to === undefined) return;
  event.preventDefault();
  tabs.at(to).focus();
  open(tabs.at(to).id);
});
on("click", "#result [data-opens]", ({ dataset: { opens, ...values } }) => {
  for (const [field, value] of Object.entries(values)) settings(opens).elements[field].value = value;
  memory.pairFromRanking ||= opens === "explain";
  $(`#${opens}`).focus();
  open(opens);
});

whenDrawn(open);
