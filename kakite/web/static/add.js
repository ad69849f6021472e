// Adding: a preview of what the list holds, and then the same request for real.

import { $, failure, memory, on, outcome, whenDrawn } from "./page.js";
import { Result } from "./result.js";
import * as sources from "./sources.js";

const fields = () => ({ author: new URLSearchParams(location.search).get("author"), background_size: $("#background-size").value || null });
const preview = new Result("result", () => sources.request("view/preview", fields()), sources.arrived);

/** Show how an add ended. */
async function follow(started, batch) {
  $("#said").replaceChildren();
  try {
    memory.change = await started;
    $("#said").innerHTML = await outcome(memory.change);
    sources.settle(false, batch);
  } catch (error) {
    $("#said").replaceChildren(failure(error));
    sources.settle(true, batch);
  }
  delete memory.change;
  $("#said").scrollIntoView({ block: "nearest" });
}

on("click", "#result [data-confirms]", () => {
  const started = preview.repeat("view/add").then(async (response) => (await response.json()).id);
  follow(started, sources.take());
  $("#said").focus();
});
on("change", "#background-size", () => preview.update());
on("submit", "#paste", (form, event) => {
  event.preventDefault();
  const [text, title] = [$("#pasted").value, $("#title").value];
  const name = [...(title.trim() || text.trim()).replace(/[\s/\\]+/g, " ")].slice(0, title.trim() ? 100 : 20).join("").replace(/^[.~]+/, "").trim();
  sources.paste(`${name || "text"}.txt`, text, { author: $("#author").value });
  $("#pasted").value = $("#title").value = "";
});

sources.gather(() => preview.update());
$("#author").value = fields().author ?? $("#author").value;
whenDrawn(() => {
  $("#paste").parentElement.open ||= $("#pasted").value !== "";
  sources.draw();
  preview.update();
});
const running = memory.change ?? $("#said").dataset.change;
if (running) follow(running);
else if (memory.taken?.length) sources.settle(true); // the page was left before the server had it
