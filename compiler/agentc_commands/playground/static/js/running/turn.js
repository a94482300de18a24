// One turn of a conversation: what was said, its timeline, its pauses and its end.

import { html } from "../dom.js";
import { Timeline } from "../timeline.js";
import { Decisions } from "./decisions.js";
import { saveButton, savedNote } from "./saving.js";

const LOST = "The playground stopped answering. A run ends with 'agentc dev', so this one cannot go on.";
const note = (text) => html("p", { class: "muted" }, text);

export class Turn {
  timeline = new Timeline();
  /** One of "running", "waiting", "stopping" and "ended". */
  state;
  #address;
  #key;
  #page;
  #decisions;
  /** The button that saves it as a test, for as long as that can be done. */
  #save;

  constructor(address, { number }, page) {
    [this.#address, this.#key, this.#page] = [address, `${address}:${number}`, page];
    this.#enter("running");
  }

  add(event) {
    switch (event.kind) {
      case "begun":
        return this.timeline.entry("user", "You", html("pre", { class: "card" }, event.text));
      case "paused":
        this.#enter("waiting");
        return (this.#decisions = new Decisions(this.#address, this.#key, event, this.timeline));
      case "decided":
        return this.#decisions.decided(event);
      case "resumed":
        return this.#enter("running");
      case "stopping":
        return this.#enter("stopping");
      case "result":
        this.#end();
        return this.timeline.output(event.text).append((this.#save = event.can_be_saved ? saveButton(this.#address, this.#page) : ""));
      case "error":
        return this.#end("failed", "Failed", html("p", { class: "error", role: "alert" }, event.message));
      case "stopped":
        return this.#end("stopped", "Stopped");
      case "expired":
        if (this.state === "ended") return this.withdrawSave(`This run can no longer be saved as a test. ${event.message}`);
        return this.#end("expired", "Expired", note(`This run can no longer be answered. ${event.message}`));
      case "saved":
        return this.#replaceSave(savedNote(event));
      default:
        return this.timeline.add(event);
    }
  }

  /** What the server did last may not have reached this page. */
  lose() {
    if (this.state === "ended") return this.withdrawSave("This run can no longer be saved as a test, since the playground stopped answering.");
    this.#end("lost", "Cut off", note(LOST));
  }

  withdrawSave(reason) {
    this.#replaceSave(reason ? note(reason) : "");
  }

  #replaceSave(content) {
    if (this.#save) this.#save.replaceWith(content);
    this.#save = null;
  }

  #enter(state) {
    this.#decisions?.close();
    this.#decisions = null;
    this.state = this.timeline.element.dataset.turn = state;
    this.timeline.element.setAttribute("aria-busy", state === "running" || state === "stopping");
  }

  #end(kind, ...content) {
    const wasAtRest = this.state === "waiting" && !this.#decisions.isDeciding;
    this.#enter("ended");
    this.timeline.interrupt({ isSure: kind !== "lost" || wasAtRest, hasExpired: kind === "expired" || kind === "lost" });
    if (kind) this.timeline.entry(kind, ...content);
  }
}
