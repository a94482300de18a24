// One run: its stream, its pauses, its end, and the test that can be made of it.

import { call, stream } from "./api.js";
import { decide } from "./decisions.js";
import { byId, html } from "./dom.js";
import { askName } from "./naming.js";
import { Timeline } from "./timeline.js";

const ENDINGS = ["paused", "result", "error"];

export class Run {
  timeline = new Timeline();
  active = true;
  #address = `runs/${crypto.randomUUID()}`;
  #stopping = new AbortController();
  #page;

  /** `page` has the functions `changed`, `saveFiles` and `testSaved`. */
  constructor(page) {
    this.#page = page;
  }

  async start(values) {
    try {
      if (!(await this.#page.saveFiles())) throw new Error("The run needs your edits saved, and a file could not be.");
      let ending = await this.#follow("PUT", this.#address, values);
      while (ending.kind === "paused") {
        const answers = await this.#show(() => this.#ask(ending));
        ending = await this.#follow("POST", `${this.#address}/answers`, { answers });
      }
      if (ending.kind === "error") throw new Error(ending.message);
      this.#end(() => this.#offerTest(this.timeline.output(ending.text)));
    } catch (error) {
      this.#end(() => this.timeline.entry("failed", "Failed", html("p", { class: "error", role: "alert" }, error.message)));
      this.discard();
    }
  }

  stop() {
    this.#end(() => this.timeline.entry("stopped", "Stopped"));
    this.discard();
  }

  discard() {
    this.#stopping.abort();
    call("DELETE", this.#address).catch(() => {}); // A server that is gone has no runs.
  }

  async #follow(method, address, body) {
    this.#show(() => this.timeline.element.setAttribute("aria-busy", "true"));
    for await (const event of stream(method, address, body, this.#stopping.signal)) {
      if (ENDINGS.includes(event.kind)) return event;
      if (this.active) this.#show(() => this.timeline.add(event));
    }
    throw new Error("The run was cut off.");
  }

  async #ask(pause) {
    this.timeline.element.removeAttribute("aria-busy");
    const answers = decide(pause, this.timeline);
    const objection = html("p", { class: "error", role: "alert" }, pause.message);
    if (pause.message) this.timeline.element.lastChild.append(objection);
    return answers.finally(() => objection.remove());
  }

  #end(show) {
    if (!this.active) return;
    this.active = false;
    this.timeline.element.removeAttribute("aria-busy");
    this.timeline.element.querySelectorAll(".decision").forEach((row) => row.remove());
    this.timeline.interrupt();
    this.#show(show);
  }

  #offerTest(entry) {
    const texts = {
      title: "Save this run as a test",
      help: "The test is added to the spec. 'agentc test' replays the model's replies, with no key and no network.",
      example: "what this run shows",
      confirm: "Save test",
    };
    const save = async (name) => {
      if (!(await this.#page.saveFiles())) throw new Error("Save your edits first.");
      const { recording } = await call("POST", `${this.#address}/test`, { name });
      const note = `Saved as the test "${name}", with its recording in ${recording}.`;
      this.#show(() => button.replaceWith(html("p", { class: "saved", role: "status" }, note)));
      this.discard();
      await this.#page.testSaved();
    };
    const button = entry.appendChild(html("button", { onclick: () => askName(texts, save) }, texts.title));
  }

  /** Keeps the end in view, unless the user has scrolled away from it. */
  #show(change) {
    const panel = byId("timeline");
    const atEnd = panel.scrollHeight - panel.scrollTop - panel.clientHeight < 48;
    const result = change();
    if (atEnd && this.timeline.element.isConnected) panel.scrollTop = panel.scrollHeight;
    this.#page.changed();
    return result;
  }
}
