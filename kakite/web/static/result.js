// A place on the page that shows the server's answer to one request.
//
// It knows the request that the page's state now makes, and the request and the state of the index
// that its content came from. While they differ, the content is marked as out of date, and none of
// its buttons works.

import { $, $$, copy, failure, index, on, poll, send } from "./page.js";

const STATE = "Kakite-State";
const alike = (one, other) => one.length === other.length && one.every((each, place) => each === other[place]);

on("change", "[name=habit]", ({ value }) => $(`.shaded .${value}`)?.scrollIntoView({ block: "center" }));

export class Result {
  #id;
  #wanted;
  #arrived;
  #shown = null; // { request, state, html }
  #earlier = new Map(); // by path, so that going back to a tab is immediate

  /**
   * `wanted()` gives null, or { path, texts, settings, body }: a list of what is asked about, a
   * string of all that else matters, and a function that makes the request's body.
   * `arrived(element)` is called with each answer.
   */
  constructor(id, wanted, arrived = () => {}) {
    [this.#id, this.#wanted, this.#arrived] = [id, wanted, arrived];
    index.watchers.push(() => this.check());
    for (const type of ["input", "change"]) addEventListener(type, () => this.check());
    on("click", `#${id} [data-updates]`, () => this.update());
    on("click", `#${id} [data-saves]`, (button) => this.#save(button));
  }

  get #element() {
    return $(`#${this.#id}`);
  }

  /** Why this answer is not the one to the page's request, if it is not. */
  #outdated({ request, state }) {
    const wanted = this.#wanted();
    if (!wanted || !alike(wanted.texts, request.texts)) return "text";
    if (wanted.path !== request.path || wanted.settings !== request.settings) return "settings";
    return state === index.state ? null : "index";
  }

  check() {
    if (!this.#shown || this.#shown.working) return;
    const why = this.#outdated(this.#shown);
    if (why === (this.#element.dataset.outdated ?? null)) return;
    $(".outdated", this.#element)?.remove();
    for (const button of $$("button", this.#element)) button.disabled = why !== null;
    if (why === null) return void delete this.#element.dataset.outdated;
    this.#element.dataset.outdated = why;
    this.#element.prepend(copy("#outdated"));
    $(".outdated span", this.#element).textContent = $("#outdated").dataset[why];
  }

  /** Show a message or nothing in place of any answer. */
  clear(...nodes) {
    this.#shown = null;
    delete this.#element.dataset.outdated;
    this.#element.replaceChildren(...nodes);
  }

  async update() {
    const request = this.#wanted();
    this.clear(...(request ? [copy("#working")] : []));
    if (!request) return;
    const [language, earlier] = [document.documentElement.lang, this.#earlier.get(request.path)];
    const turn = (this.#shown = { working: true });
    let answer = earlier?.language === language && !this.#outdated(earlier) ? earlier : null;
    try {
      if (!answer) {
        const response = await send(request.path, request.body());
        answer = { request, language, state: response.headers.get(STATE), html: await response.text() };
        if (answer.state !== index.state) await poll();
      }
    } catch (error) {
      if (this.#shown === turn) this.clear(failure(error));
      return;
    }
    if (this.#shown !== turn) return; // something else was asked for meanwhile
    this.#earlier.set(request.path, (this.#shown = answer));
    this.#element.innerHTML = answer.html;
    this.#arrived(this.#element);
    this.check();
  }

  /** Send the request that is shown to `path`. The server refuses it if the index has changed. */
  async repeat(path) {
    const { request, state } = this.#shown;
    try {
      return await send(path, request.body(), { [STATE]: state });
    } catch (error) {
      await poll();
      throw error;
    }
  }

  async #save(button) {
    const { path } = this.#shown.request;
    button.disabled = true;
    try {
      const href = URL.createObjectURL(await (await this.repeat(`${path}?whole=true`)).blob());
      Object.assign(document.createElement("a"), { href, download: `${path.split("/").pop()}.html` }).click();
    } catch (error) {
      if (!this.#element.dataset.outdated) button.parentElement.after(failure(error));
    }
    button.disabled = "outdated" in this.#element.dataset;
  }
}
