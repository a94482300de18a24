// Asking the user about each call that a paused run waits for.

import { call } from "../api.js";
import { setState } from "../call.js";
import { html, say } from "../dom.js";
import { keptBox } from "../kept.js";

const DECIDED = { approve: "approved", deny: "denied", return: "answered" };
const CONTROLS = {
  approval: ["Reason, if you deny", "approve", "Approve"],
  external: ["Result as JSON or text, or a reason to deny", "return", "Return"],
  question: ["Your answer", "return", "Answer"],
};

/** The controls of one pause. They stay until the server says that a call is decided, here or in another tab. */
export class Decisions {
  #address;
  #pause;
  /** By the call's id, its `card` and its `row` of controls. */
  #open = new Map();
  #objection = html("p", { class: "error", role: "alert" });

  /** `turn` tells this turn's typed answers from those of another. */
  constructor(address, turn, pause, timeline) {
    [this.#address, this.#pause] = [address, pause];
    for (const pending of pause.pending) {
      const card = timeline.waiting(pending, pause.agent);
      const row = card.element.appendChild(this.#controls(pending, card, `${turn}:${pending.id}`));
      this.#open.set(pending.id, { card, row });
    }
    this.#open.values().next().value.card.element.after(this.#objection);
    say(this.#objection, pause.message);
  }

  /** Whether a decision is on its way to the server. */
  get isDeciding() {
    return [...this.#open.values()].some(({ row }) => row.disabled);
  }

  decided({ id, choice }) {
    const { card, row } = this.#open.get(id);
    if (row.contains(document.activeElement)) row.closest("[role=tabpanel]").focus({ preventScroll: true });
    row.remove();
    const isHeld = this.#open.delete(id) && this.#open.size > 0;
    if (isHeld) card.element.append(html("p", { class: "held muted" }, "Nothing happens until the other calls are decided too."));
    setState(card, DECIDED[choice]);
  }

  close() {
    this.#objection.closest(".timeline").querySelectorAll(".decision, .held").forEach((part) => part.remove());
    this.#objection.remove();
  }

  #controls({ id, kind }, card, key) {
    const [label, value, name] = CONTROLS[kind];
    const text = keptBox(key, html("textarea", { rows: 1, placeholder: label, "aria-label": label }));
    const onclick = async ({ target, detail }) => {
      if (detail > 1) return; // The second half of a double click may land on the button of the next call.
      const { state } = card.element.dataset;
      row.closest("[role=tabpanel]").focus({ preventScroll: true });
      row.disabled = true;
      setState(card, "deciding");
      const answers = { [id]: { choice: target.value, text: text.value } };
      await call("POST", `${this.#address}/answers`, { pause: this.#pause.number, answers }).catch((error) => {
        if (!row.isConnected || !error.status) return; // With no reply, the decision may have arrived.
        row.disabled = false;
        setState(card, state);
        say(this.#objection, error.message);
      });
    };
    const row = html("fieldset", { class: "decision" },
      text,
      html("button", { value: "deny", onclick }, "Deny"),
      html("button", { value, class: "primary", onclick }, name));
    return row;
  }
}
