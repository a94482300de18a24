// The box below a conversation, from which its next turn is sent.

import { html } from "../dom.js";
import { keep, keptBox } from "../kept.js";

const OF_WORKFLOWS = "Each turn runs the whole workflow again. Only its steps with 'thread: main' see the earlier messages.";

/** One for each agent, so that what is typed outlasts a conversation. */
export class Reply {
  #key;
  #send;
  #sent;
  #box = html("textarea", { rows: 1, placeholder: "Reply", "aria-label": "Reply", onkeydown: (event) => this.#onKey(event) });
  #sendText = html("button", { class: "primary", onclick: () => this.#submit() }, "Send");
  #sendForm = html("button", { onclick: () => this.#send() }, "Send the form");
  #compose = html("div", { class: "row" }, this.#box, this.#sendText);
  #about = html("p", { class: "description" });
  #restart;
  element;

  /** `send` gets the text, or nothing if the form's input is to be sent. */
  constructor(path, { send, restart }) {
    [this.#key, this.#send] = [`${path}:reply`, send];
    keptBox(this.#key, this.#box);
    this.#restart = html("button", { class: "quiet", onclick: restart }, "New conversation");
    const actions = html("div", { class: "actions" }, this.#sendForm, this.#restart);
    this.element = html("div", { class: "reply stack" }, this.#compose, this.#about, actions);
  }

  show(conversation, canRun) {
    const { takes_replies: takesText, takes_input: takesInput, is_workflow: isWorkflow } = conversation?.agent ?? {};
    const isOpen = Boolean(conversation?.canGoOn);
    this.element.hidden = !conversation || (conversation.active && !conversation.hasEarlierTurns);
    this.#compose.hidden = !(isOpen && takesText);
    this.#sendForm.hidden = !(isOpen && takesInput);
    this.#sendText.disabled = this.#sendForm.disabled = !canRun;
    this.#restart.disabled = Boolean(conversation?.active);
    this.#about.textContent = isOpen && isWorkflow ? OF_WORKFLOWS : "";
  }

  /** The text leaves the box only once its turn has begun, since that may be refused. */
  begun() {
    if (this.#box.value === this.#sent) keep(this.#key, (this.#box.value = ""));
    this.#sent = undefined;
  }

  #submit() {
    if (!this.#sendText.disabled && this.#box.value.trim()) this.#send((this.#sent = this.#box.value));
  }

  #onKey(event) {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    event.stopPropagation(); // Elsewhere, Ctrl-Enter starts a new conversation.
    this.#submit();
  }
}
