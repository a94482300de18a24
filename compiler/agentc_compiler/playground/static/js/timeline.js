// One run, shown as its requests with their text, tool calls, retries and tokens.

import { counted, html } from "./dom.js";

const RETRIES = { model: "The model is asked again", transport: "The request is sent again", fallback: "The next model is asked" };
const OUTCOMES = { success: "done" };

export class Timeline {
  element = html("ol", { class: "timeline" });
  summary = "";
  #steps = new Map();
  #calls = new Map();
  #step;
  #usage = { input_tokens: 0, output_tokens: 0 };

  add(event) {
    if (event.kind === "usage") return this.#count(event);
    const step = (this.#step = this.#steps.get(event.step) ?? this.#newStep(event.step));
    switch (event.kind) {
      case "part-start":
        return step.parts.set(event.index, event.name === null ? this.#text(event.part) : this.#call(event.name));
      case "part-delta":
        return step.parts.get(event.index)?.body.append(event.text);
      case "part-end":
        return this.#identify(step.parts.get(event.index), event);
      case "tool-call":
        return setState(this.#identify(this.#calls.get(event.id) ?? this.#call(event.name), event), "running");
      case "tool-result":
        return this.#answer(this.#calls.get(event.id), event);
      case "retry":
        return this.#retry(event);
    }
  }

  /** The card of a call that waits. A sub-agent's call has none yet. */
  waiting(call, agent) {
    const name = call.agent === agent ? call.name : `${call.agent} › ${call.name}`;
    const card = this.#identify(this.#calls.get(call.id) ?? this.#call(name), call);
    setState(card, call.kind === "approval" ? "needs approval" : "needs a result");
    card.element.open = true;
    return card;
  }

  /** The last reply is the output, which need not be read twice. */
  output(text) {
    for (const { element, body, badge } of this.#step?.parts.values() ?? []) {
      if (badge) element.open = Boolean(element.dataset.state);
      else if (body.textContent.trim() === text.trim()) element.remove();
    }
    return this.entry("output", "Output", html("pre", { class: "card" }, text));
  }

  interrupt() {
    for (const card of this.#calls.values()) {
      if (/^(running|needs)/.test(card.element.dataset.state)) setState(card, "interrupted");
    }
  }

  entry(kind, title, ...content) {
    const entry = html("li", { class: `is-${kind}` }, html("header", {}, html("h3", {}, title)), ...content);
    this.element.append(entry);
    return entry;
  }

  #newStep(number) {
    const step = { element: this.entry("request", `Request ${number}`), parts: new Map(), input: 0, output: 0 };
    step.tokens = step.element.firstChild.appendChild(html("span", { class: "muted" }));
    this.#steps.set(number, step);
    return step;
  }

  #text(kind) {
    const body = html("p", { class: `said ${kind}` });
    this.#step.element.append(body);
    return { element: body, body };
  }

  #call(name) {
    const [body, badge] = [html("pre", {}), html("span", { class: "badge" })];
    const element = html("details", { class: "card call", open: true }, html("summary", {}, html("code", {}, name), badge), body);
    this.#step.element.append(element);
    return { element, body, badge };
  }

  #identify(card, { id, text }) {
    if (!card) return card;
    card.body.textContent = text;
    this.#calls.set(id, card);
    return card;
  }

  #answer(card, { outcome, text }) {
    if (!card) return;
    setState(card, OUTCOMES[outcome] ?? outcome);
    if (text) card.element.append(html("pre", { class: "result" }, text));
  }

  #retry({ cause, text, discard }) {
    if (discard) {
      for (const part of this.#step.parts.values()) part.element.remove();
      this.#step.parts.clear();
    }
    this.#step.element.append(html("p", { class: "retry" }, html("strong", {}, `${RETRIES[cause]}. `), text));
  }

  #count(usage) {
    const tokens = (input, output) => `${counted(input, "token")} in, ${output.toLocaleString("en")} out`;
    const step = this.#step;
    if (step) {
      step.input += usage.input_tokens - this.#usage.input_tokens;
      step.output += usage.output_tokens - this.#usage.output_tokens;
      step.tokens.textContent = step.input + step.output ? tokens(step.input, step.output) : "";
      this.#usage = usage;
    }
    this.summary = `${counted(usage.requests, "request")} · ${tokens(usage.input_tokens, usage.output_tokens)}`;
  }
}

export function setState({ element, badge }, state) {
  element.dataset.state = badge.textContent = state;
}
