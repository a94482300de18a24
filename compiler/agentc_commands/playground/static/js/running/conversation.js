// The turns of one conversation, as the server's events tell them.

import { html } from "../dom.js";
import { Turn } from "./turn.js";

const CHANGED_SPEC =
  "From here on, the agent runs as its spec is now. The earlier replies stay in the conversation, and so does a 'system_prompt' from before.";
const ONE_TURN = "A test is one turn, so a conversation of several cannot be saved as one.";

export class Conversation {
  element = html("div", { class: "conversation" });
  /** What the server said of the agent when the last turn began. */
  agent;
  canGoOn = false;
  isLost = false;
  #turns = [];
  #begun = 0;
  #page;

  /** `page` has the functions `saveFiles` and `testSaved`. */
  constructor(id, page) {
    [this.id, this.address, this.#page] = [id, `runs/${id}`, page];
  }

  get turn() {
    return this.#turns.at(-1);
  }

  get active() {
    return this.turn.state !== "ended";
  }

  get hasEarlierTurns() {
    return this.#turns.length > 1;
  }

  get summary() {
    const { summary } = this.turn.timeline;
    return summary && this.hasEarlierTurns ? `Last turn: ${summary}` : summary;
  }

  add(event) {
    this.canGoOn = event.can_go_on ?? this.canGoOn;
    if (event.kind === "turn") return this.#startTurn(event);
    if (event.kind === "begun") this.#begin(event);
    this.turn.add(event);
    if (event.kind === "result" && this.#begun > 1) this.turn.timeline.element.lastChild.append(html("p", { class: "unsaved muted" }, ONE_TURN));
  }

  lose() {
    if (!this.isLost) this.turn.lose();
    [this.isLost, this.canGoOn] = [true, false];
  }

  #startTurn(event) {
    this.turn?.withdrawSave();
    this.element.querySelector(".unsaved")?.remove();
    this.#turns.push(new Turn(this.address, event, this.#page));
    this.element.append(this.turn.timeline.element);
  }

  #begin(agent) {
    const [before, { timeline }] = [this.agent, this.turn];
    if (before && before.version !== agent.version) timeline.entry("note", "The spec has changed", html("p", { class: "muted" }, CHANGED_SPEC));
    if (before && before.model !== agent.model) timeline.entry("note", `The model is now ${agent.model ?? "that of the spec"}`);
    this.agent = agent;
    this.#begun += 1;
  }
}
