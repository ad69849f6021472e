// What every page does. Only the server's escaped HTML is ever parsed; all else is set as text.

export const $ = (selector) => document.querySelector(selector);
export const $$ = (selector) => [...document.querySelectorAll(selector)];

const copy = (template) => $(template).content.firstElementChild.cloneNode(true);

/** An error whose message is meant for the reader. */
export class Refusal extends Error {}

/** Send a form, or anything else as JSON. */
export async function post(path, body = {}) {
  const json = { body: JSON.stringify(body), headers: { "Content-Type": "application/json" } };
  const response = await fetch(path, { method: "POST", ...(body instanceof FormData ? { body } : json) });
  if (!response.ok) throw new Refusal((await response.json()).error);
  return response;
}

let latest;

/** Show in #result that `work` is under way, and then the HTML or node that it gives, or its error. */
export async function show(work) {
  const result = $("#result");
  const turn = (latest = copy("#working"));
  result.replaceChildren(turn);
  const outcome = await work().catch(failure);
  if (latest !== turn) return; // something else was asked for meanwhile
  if (typeof outcome === "string") result.innerHTML = outcome;
  else result.replaceChildren(outcome);
}

export function failure(error) {
  const notice = copy("#failure");
  if (error instanceof Refusal) {
    notice.querySelector("p").textContent = error.message.replace(/^[a-z]+ /, (word) => word[0].toUpperCase() + word.slice(1));
  }
  return notice;
}

/** Call `take` with whatever files are dropped anywhere on the page. */
export function onDrop(take) {
  const mark = (on) => document.body.classList.toggle("dropping", on);
  const holdsFiles = (event) => event.dataTransfer.types.includes("Files");
  addEventListener("dragover", (event) => {
    if (!holdsFiles(event)) return;
    event.preventDefault();
    mark(true);
  });
  addEventListener("dragleave", (event) => event.relatedTarget || mark(false));
  addEventListener("drop", (event) => {
    if (!holdsFiles(event)) return;
    event.preventDefault();
    mark(false);
    take(event.dataTransfer);
  });
}

function confirmed(question) {
  const dialog = $("#confirm");
  $("#question").textContent = question;
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue === "yes")));
}

for (const button of $$("[data-post]")) {
  const { post: path, body = "{}", question, then, done = "" } = button.dataset;
  button.onclick = async () => {
    if (question && !(await confirmed(question))) return;
    button.disabled = true;
    await show(async () => {
      await post(path, JSON.parse(body));
      if (then) location.assign(then);
      return Object.assign(document.createElement("p"), { textContent: done, role: "status" });
    });
    button.disabled = false;
    $("#result").scrollIntoView({ block: "nearest" });
  };
}

for (const button of $$("[data-picks]")) button.onclick = () => $(`#${button.dataset.picks}`).click();

$("#language").onclick = ({ target }) => {
  document.cookie = `kakite-language=${target.lang}; path=/; max-age=31536000; samesite=lax`;
  location.reload();
};
