// The Timeline tab: the chosen agent's conversation, and the buttons that start, carry on and stop it.

import { call } from "../api.js";
import { byId, empty, html, say } from "../dom.js";
import { Conversation } from "./conversation.js";
import { followRuns } from "./news.js";
import { Reply } from "./reply.js";

const PRESS_RUN = "Press Run to see each request, tool call and retry as it happens.";

export class Runs {
  #page;
  #path;
  #builds = false;
  /** What the page has yet to learn after loading. */
  #unknown = new Set(["agent", "runs"]);
  /** By path: the agent's `conversation`, its `reply` box, the `problem` of the last request, and the turn that is `awaited`. */
  #agents = new Map();
  #none = empty("");
  #starting = empty("Starting…");

  /** `page` has the functions `values`, `saveFiles`, `testSaved`, `changed`, and `found` for a run from before the page was loaded. */
  constructor(page) {
    this.#page = page;
    byId("stop").onclick = () => this.#stop();
    followRuns((runs) => this.#keepingTheEnd(() => this.#tell(runs)), () => this.#keepingTheEnd(() => this.#lose()));
  }

  /** The timeline of the last turn. */
  get timeline() {
    return this.#of(this.#path).conversation?.turn.timeline;
  }

  /** The paths of the agents whose runs have not ended. */
  get underWay() {
    return [...this.#agents].filter(([, { conversation }]) => conversation?.active).map(([path]) => path);
  }

  /** The conversation follows a renamed agent through the server's news. */
  named(path) {
    const agent = this.#of(path);
    agent.reply = this.#replyBox(path);
    if (agent.conversation?.isLost) agent.conversation = null;
  }

  /** `obstacle` says why the agent cannot run, if it cannot. */
  show(path, obstacle) {
    [this.#path, this.#builds] = [path, !obstacle];
    this.#none.textContent = obstacle ?? PRESS_RUN;
    this.#learn("agent");
    this.#draw();
  }

  /** Starts a new conversation. */
  start() {
    const id = crypto.randomUUID();
    this.#ask(id, (values) => call("PUT", `runs/${id}`, values));
  }

  #reply(text) {
    const { id, address } = this.#of(this.#path).conversation;
    const message = text === undefined ? {} : { prompt: text, input_json: "{}" };
    this.#ask(id, (values) => call("POST", `${address}/turns`, { ...values, ...message }));
  }

  async #ask(id, request) {
    const agent = this.#of(this.#path);
    if (!this.#canRun(agent)) return;
    agent.awaited = id;
    await this.#attempt(agent, async () => {
      const [values, isSaved] = await Promise.all([this.#page.values(), this.#page.saveFiles()]);
      if (!isSaved) throw new Error("The run needs your edits saved, and a file could not be.");
      await request(values);
    });
  }

  #stop() {
    const agent = this.#of(this.#path);
    byId("timeline").focus({ preventScroll: true });
    this.#attempt(agent, () => call("POST", `${agent.conversation.address}/stop`));
  }

  #restart() {
    const agent = this.#of(this.#path);
    const { isLost, address } = agent.conversation;
    byId("run").focus();
    this.#attempt(agent, async () => (isLost ? (agent.conversation = null) : call("DELETE", address)));
  }

  async #attempt(agent, job) {
    say(agent.problem, null);
    this.#draw();
    await job().catch((error) => {
      agent.awaited = null;
      say(agent.problem, error.message);
    });
    this.#keepingTheEnd(() => {});
  }

  #tell(runs) {
    const known = new Map();
    for (const agent of this.#agents.values()) {
      if (!agent.conversation || agent.conversation.isLost) continue;
      known.set(agent.conversation.id, agent.conversation);
      agent.conversation = null;
    }
    for (const { id, path, events } of runs) {
      const agent = this.#of(path);
      agent.conversation = known.get(id) ?? new Conversation(id, this.#page);
      for (const event of events) agent.conversation.add(event);
      if (events.some(({ kind }) => kind === "begun")) agent.reply.begun();
      if (events.length > 0) say(agent.problem, null);
      if (agent.awaited === id && events.some(({ kind }) => kind === "turn")) agent.awaited = null;
    }
    this.#learn("runs");
  }

  #learn(what) {
    if (this.#unknown.delete(what) && this.#unknown.size === 0 && this.timeline) this.#page.found();
  }

  #lose() {
    for (const agent of this.#agents.values()) {
      agent.conversation?.lose();
      agent.awaited = null;
    }
  }

  #of(path) {
    if (!this.#agents.has(path)) {
      this.#agents.set(path, { reply: this.#replyBox(path), problem: html("p", { class: "error", role: "alert", hidden: true }) });
    }
    return this.#agents.get(path);
  }

  #replyBox(path) {
    return new Reply(path, { send: (text) => this.#reply(text), restart: () => this.#restart() });
  }

  #canRun({ conversation, awaited }) {
    return this.#builds && !awaited && !conversation?.active;
  }

  #draw() {
    const agent = this.#of(this.#path);
    const isNew = agent.awaited && agent.awaited !== agent.conversation?.id;
    const conversation = isNew ? null : agent.conversation;
    const parts = [conversation?.element ?? (isNew ? this.#starting : this.#none), agent.problem, agent.reply.element];
    if (!parts.every((part) => part.isConnected)) byId("timeline").replaceChildren(...parts);
    agent.reply.show(conversation, this.#canRun(agent));
    byId("usage").textContent = byId("usage").title = conversation?.summary ?? "";
    byId("stop").hidden = !conversation?.active;
    byId("stop").disabled = conversation?.turn.state === "stopping";
    byId("run").disabled = !this.#canRun(agent);
    this.#page.changed();
  }

  /** Keeps the end in view, unless the user has scrolled away from it. */
  #keepingTheEnd(change) {
    const panel = byId("timeline");
    const [height, atEnd] = [panel.scrollHeight, panel.scrollHeight - panel.scrollTop - panel.clientHeight < 48];
    change();
    this.#draw();
    if (atEnd && panel.scrollHeight !== height) panel.scrollTop = panel.scrollHeight;
  }
}
