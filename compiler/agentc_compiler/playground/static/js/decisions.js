// Asking the user about each call that a paused run waits for.

import { html } from "./dom.js";
import { setState } from "./timeline.js";

const DECIDED = { approve: "approved", deny: "denied", return: "answered" };

/** Resolves, once every call is decided, to the answers by the calls' ids. */
export async function decide(pause, timeline) {
  const answers = pause.pending.map(async (call) => [call.id, await ask(call, timeline.waiting(call, pause.agent))]);
  return Object.fromEntries(await Promise.all(answers));
}

function ask({ kind }, card) {
  return new Promise((resolve) => {
    const label = kind === "external" ? "Result as JSON or text, or a reason to deny" : "Reason, if you deny";
    const text = html("input", { placeholder: label, "aria-label": label, autocomplete: "off" });
    function onclick({ target }) {
      target.closest("[role=tabpanel]").focus({ preventScroll: true });
      row.remove();
      setState(card, DECIDED[target.value]);
      resolve({ choice: target.value, text: text.value });
    }
    const [value, name] = kind === "external" ? ["return", "Return"] : ["approve", "Approve"];
    const row = html("div", { class: "decision" },
      text,
      html("button", { value: "deny", onclick }, "Deny"),
      html("button", { value, class: "primary", onclick }, name));
    card.element.append(row);
  });
}
