// The card of one tool call in a timeline, and the word that says how far the call has come.

import { html } from "./dom.js";

const OUTCOMES = { success: "done", paused: "waiting", unknown: "outcome unknown" };
const NOT_YET_SENT = ["queued", "deciding", "approved"];
const DOUBT = "This call may or may not have taken effect. Find out whether it did before you repeat it.";

export function callCard(name) {
  const [body, badge] = [html("pre", {}), html("span", { class: "badge" })];
  const element = html("details", { class: "card call", open: true }, html("summary", {}, html("code", {}, name), badge), body);
  return { element, body, badge };
}

/** Also for a step of a workflow. */
export function setState({ element, badge }, state) {
  element.dataset.state = badge.textContent = OUTCOMES[state] ?? state;
  badge.parentElement.querySelector(".clock")?.remove();
}

export function setOutcome(card, { outcome, text }) {
  // The model is told that the call has failed, which is less than the whole truth.
  const staysUnknown = card.element.dataset.state === OUTCOMES.unknown && ["failed", "refused"].includes(outcome);
  if (!staysUnknown) setState(card, outcome);
  card.result?.remove();
  if (text) card.result = card.element.appendChild(html("pre", { class: "result" }, text));
  if (outcome === "unknown") card.doubt ??= html("p", { class: "retry" }, DOUBT);
  if (card.doubt) card.element.append(card.doubt);
}

/** The run has ended. The call of a sub-agent does nothing itself: the cards of that agent's calls say what happened. */
export function interruptCall(card, { isSure, hasExpired, isAgent }) {
  const { state = "" } = card.element.dataset;
  if (state === "waiting" || (state === "running" && isAgent)) setState(card, "interrupted");
  else if (state.startsWith("needs")) setState(card, hasExpired ? "expired" : "not sent");
  else if (state === "running" || (NOT_YET_SENT.includes(state) && !isSure)) setOutcome(card, { outcome: "unknown" });
  else if (NOT_YET_SENT.includes(state)) setState(card, "not sent");
}
