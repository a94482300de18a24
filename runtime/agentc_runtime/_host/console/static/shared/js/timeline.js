// One run, shown as its requests with their text, tool calls, retries and tokens, and a workflow's steps.
// The `text` of a call, a result or a delta may also be an element.

import { callCard, interruptCall, setOutcome, setState } from "./call.js";
import { clock, duration } from "./clock.js";
import { counted, html } from "./dom.js";

const RETRIES = { model: "The model is asked again", transport: "The request is sent again", fallback: "The next model is asked" };
const SHORTFALLS = {
  length: ["Cut off", "The model reached its limit of tokens before it had finished this reply."],
  content_filter: ["Refused", "The model refused to answer, or its provider's content filter blocked the reply."],
};
const NEEDS = { approval: "needs approval", external: "needs a result", question: "needs an answer" };
const URGENCY = ["done", "cancelled", "interrupted", "failed", "waiting", "running"];

export class Timeline {
  element = html("ol", { class: "timeline" });
  summary = "";
  #requests = new Map();
  #calls = new Map();
  /** A workflow's steps, by path. */
  #steps = new Map();
  /** The request or step that the last event was of, and the last request that the agent made itself. */
  #step;
  #own;
  #title;

  /** `title` names a request by its number. */
  constructor(title = (number) => `Request ${number}`) {
    this.#title = title;
  }

  /** By name, how each of the workflow's own steps stands. Of several rounds or items, the most urgent counts. */
  get states() {
    const states = new Map();
    for (const { name, element } of this.#steps.values()) {
      const { state } = element.dataset;
      if (name && URGENCY.indexOf(state) > URGENCY.indexOf(states.get(name))) states.set(name, state);
    }
    return states;
  }

  add(event) {
    if (event.kind === "usage") return this.#count(event);
    if (event.kind === "handoff") return this.entry("handoff", event.text);
    if (event.kind === "call-state") return this.#track(event);
    const prefix = event.within ? `${event.within}/` : "";
    if (event.kind === "step-start") return this.#startStep(prefix + event.path, event);
    if (event.kind === "step-end") return this.#endStep(this.#steps.get(prefix + event.path), event);
    const step = (this.#step = this.#requests.get(prefix + event.step) ?? this.#newRequest(prefix + event.step, event));
    if (!prefix) this.#own = step;
    event = { ...event, id: prefix + event.id };
    switch (event.kind) {
      case "request-start":
        step.since = event.time;
        return step.status.replaceChildren(`Waiting for ${event.model} · `, clock(event.time));
      case "request-end":
        return this.#endRequest(step, event);
      case "part-start":
        return step.parts.set(event.index, event.name === null ? this.#text(event.part) : this.#call(event.name));
      case "part-delta":
        return step.parts.get(event.index)?.body.append(event.text);
      case "part-end":
        return this.#identify(step.parts.get(event.index), event);
      case "tool-call":
        return setState(this.#identify(this.#calls.get(event.id) ?? this.#call(event.name), event), "queued");
      case "tool-result":
        return this.#calls.has(event.id) && setOutcome(this.#calls.get(event.id), event);
      case "retry":
        return this.#retry(event);
    }
  }

  /** The card of a call that waits. A step has none yet. */
  waiting(call, agent) {
    const name = call.agent === agent ? call.name : `${call.agent} › ${call.name}`;
    this.#step = this.#stepOf(call.id);
    const card = this.#identify(this.#calls.get(call.id) ?? this.#call(name), call);
    setState(card, NEEDS[call.kind]);
    card.element.open = true;
    return card;
  }

  /** The last reply is the output, which need not be read twice. */
  output(text) {
    for (const { element, body, badge } of this.#own?.parts.values() ?? []) {
      if (badge) element.open = Boolean(element.dataset.state);
      else if (body.textContent.trim() === text.trim()) element.remove();
    }
    const isCutOff = [...this.#requests.values()].some(({ finish }) => finish === "length");
    const warning = this.#own?.finish === "length" ? "This output is not complete." : "A reply above was cut off, so this output may not be complete.";
    return this.entry("output", "Output", html("pre", { class: "card" }, text), isCutOff && remark("Cut off", warning));
  }

  /** Settles what was under way when the run ended. Unless it `isSure`, the last events may be missing. */
  interrupt({ isSure, hasExpired }) {
    for (const request of this.#requests.values()) if (request.since) this.#endRequest(request, { time: request.since });
    for (const step of this.#steps.values()) if (/^(running|waiting)/.test(step.element.dataset.state)) setState(step, "interrupted");
    for (const [id, card] of this.#calls) {
      const isAgent = [...this.#requests.keys(), ...this.#steps.keys()].some((key) => key.startsWith(`${id}/`));
      interruptCall(card, { isSure, hasExpired, isAgent });
    }
  }

  entry(kind, title, ...content) {
    const entry = html("li", { class: `is-${kind}` }, html("header", {}, html("h3", {}, title)), ...content);
    this.element.append(entry);
    return entry;
  }

  /** After a pause, a step that waited starts again. */
  #startStep(path, { name, text, within }) {
    if (!this.#steps.has(path)) {
      const element = this.entry("step", [path, path !== text && html("span", { class: "muted" }, text)]);
      const badge = element.firstChild.appendChild(html("span", { class: "badge" }));
      this.#steps.set(path, { element, badge, name: within ? null : name });
    }
    setState((this.#step = this.#steps.get(path)), "running");
  }

  #endStep(step, { outcome, text }) {
    if (!step) return;
    setState(step, outcome);
    if (outcome === "failed" && text) step.element.append(html("p", { class: "retry" }, text));
  }

  #newRequest(key, { step: number, within, agent }) {
    const whose = within && html("span", { class: "muted" }, this.#steps.has(within) ? `${agent}, in ${within}` : agent);
    const request = { element: this.entry(within ? "inner-request" : "request", [this.#title(number), whose]), parts: new Map(), input: 0, output: 0 };
    request.status = request.element.firstChild.appendChild(html("span", { class: "muted" }));
    this.#requests.set(key, request);
    return request;
  }

  #text(kind) {
    const body = html("p", { class: `said ${kind}` });
    this.#step.element.append(body);
    return { element: body, body };
  }

  #call(name) {
    const card = callCard(name);
    this.#step.element.append(card.element);
    return card;
  }

  #identify(card, { id, text }) {
    if (!card) return card;
    card.body.replaceChildren(text ?? "");
    this.#calls.set(id, card);
    return card;
  }

  /** A step of a workflow has no card before its call goes out. */
  #track(event) {
    this.#step = this.#stepOf(event.id);
    const card = this.#calls.get(event.id) ?? this.#identify(this.#call(event.name), { id: event.id, text: event.args });
    setOutcome(card, event);
    if (event.outcome === "running") card.badge.before(clock(event.time));
  }

  #stepOf(id) {
    return this.#steps.get(id.replace(/\.try\d+$/, "")) ?? this.#step;
  }

  #retry({ cause, text, discard, time }) {
    const request = this.#step;
    if (discard) {
      for (const part of request.parts.values()) part.element.remove();
      request.parts.clear();
    }
    const waited = cause === "transport" && request.since && time - request.since;
    request.element.append(remark(RETRIES[cause], waited >= 1000 ? `${text} (${duration(waited)} into the wait)` : text));
  }

  #endRequest(request, { time, finish, tokens }) {
    request.input += tokens?.input ?? 0;
    request.output += tokens?.output ?? 0;
    const waited = time - request.since;
    const facts = [tokens ? inAndOut(request.input, request.output) : "No whole reply", waited >= 1000 && duration(waited)];
    request.status.replaceChildren(facts.filter(Boolean).join(" · "));
    Object.assign(request, { finish, since: null });
    request.shortfall?.remove();
    request.shortfall = SHORTFALLS[finish] && request.element.appendChild(remark(...SHORTFALLS[finish], "shortfall"));
  }

  #count(usage) {
    this.summary = `${counted(usage.requests, "request")} · ${inAndOut(usage.input_tokens, usage.output_tokens)}`;
    if (usage.requests && usage.cost !== null) this.summary += ` · $${usage.cost}`;
  }
}

const inAndOut = (input, output) => `${counted(input, "token")} in, ${output.toLocaleString("en")} out`;

const remark = (title, text, kind = "") => html("p", { class: `retry ${kind}` }, html("strong", {}, `${title}. `), text);
