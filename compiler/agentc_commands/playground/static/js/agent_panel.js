// The right-hand side: the chosen agent's form, prompt, run, picture, code and evals.

import { call, unhurried } from "./api.js";
import { byId, empty, say } from "./dom.js";
import { changeTo, newView, python } from "./editor.js";
import { EvalPanel } from "./evals.js";
import { Form } from "./form.js";
import { lightUp, showGraph } from "./graph.js";
import { carryOver, keptBox } from "./kept.js";
import { showPicture } from "./picture.js";
import { showPrompt } from "./prompt.js";
import { Runs } from "./running/runs.js";
import { selectTab } from "./tabs.js";

const OBSTACLES = {
  broken: "Fix the errors in the spec, and the agent appears here.",
  gone: "This agent was removed or renamed.",
  unchosen: "Choose an agent from the list of files.",
  none: "This project has no agents yet. Choose New agent to write the first.",
};
const STALE = {
  broken: "This agent has errors. What you see is its last version that built.",
  gone: "This agent was removed or renamed. What you see is its last version.",
};

export class AgentPanel {
  #workspace;
  #changed;
  #path;
  #builds = false;
  /** By path, what the compiler last made of each agent, and its Evals tab. */
  #agents = new Map();
  #evals = new Map();
  /** By path, the step whose request the Prompt tab shows. */
  #steps = new Map();
  #code = newView(byId("code"));
  #codePath;
  #preview = unhurried(() => this.#showPreview(), 150);
  #form = new Form(this.#preview);
  #runs;
  #model;

  /** `changed` hears of a change in what is `underWay`. */
  constructor(workspace, changed) {
    [this.#workspace, this.#changed] = [workspace, changed];
    byId("model").oninput = this.#preview;
    byId("run").onclick = () => this.run();
    this.#runs = new Runs({
      values: () => this.#values(),
      saveFiles: () => workspace.save(),
      testSaved: () => workspace.showAddition(),
      found: () => selectTab("timeline"),
      changed: () => (lightUp(this.#runs.timeline?.states), changed()),
    });
    selectTab("prompt");
  }

  /** The runs and evals that have not ended, each as the agent's `path` and the `tab` that shows it. */
  get underWay() {
    const evals = [...this.#evals].filter(([, panel]) => panel.isRunning);
    return [...this.#runs.underWay.map((path) => ({ path, tab: "timeline" })), ...evals.map(([path]) => ({ path, tab: "evals" }))];
  }

  /** An agent has been given this path. It keeps what it had under a `former` one, and gets nothing of an earlier namesake. */
  named(path, former) {
    carryOver(path, former);
    this.#form.named(path, former);
    this.#runs.named(path);
    this.#agents.delete(path);
    if (!this.#evals.get(path)?.isRunning) this.#evals.set(path, (former && this.#evals.get(former)) ?? this.#newEvals());
    this.#evals.delete(former);
  }

  /** `built` is the compiler's account of the agent. If there is none, `lack` is the key in OBSTACLES that says why. */
  show({ path, name, built, lack }) {
    const obstacle = built ? undefined : OBSTACLES[lack];
    this.#model ??= keptBox("model", byId("model")); // Only now, so that it overrules the model of the command line.
    if (built) this.#agents.set(path, built);
    const agent = this.#agents.get(path);
    if (path !== this.#path || !agent) {
      for (const id of ["prompt", "picture"]) byId(id).replaceChildren(empty(obstacle ?? "Loading…"));
    }
    [this.#path, this.#builds] = [path, Boolean(built)];
    byId("agent").textContent = name;
    byId("model").placeholder = agent?.model ?? "provider:name";
    say(byId("stale"), agent && !built ? STALE[lack] : null);
    this.#form.show(path, agent?.forms);
    this.#showCode(agent?.code ?? { path: "", text: "" });
    if (agent?.steps.length) showGraph(agent.name, agent.steps);
    else if (agent) showPicture(agent.picture);
    this.#runs.show(path, obstacle);
    this.#showEvals(path, agent, obstacle);
    this.#preview();
  }

  run() {
    if (byId("run").disabled) return;
    selectTab("timeline");
    if (document.activeElement === byId("run")) byId("timeline").focus();
    this.#runs.start();
  }

  async #values() {
    return { ...(await this.#form.values()), model: chosenModel() };
  }

  #showEvals(path, agent, obstacle) {
    if (!this.#evals.has(path)) this.#evals.set(path, this.#newEvals());
    this.#evals.get(path).show(path, agent, obstacle);
  }

  #newEvals() {
    return new EvalPanel({ model: chosenModel, saveFiles: () => this.#workspace.save(), changed: this.#changed });
  }

  #showCode({ path, text }) {
    if (path === this.#codePath) this.#code.dispatch(changeTo(this.#code.state, text));
    else this.#code.setState(python(path, text));
    this.#codePath = path;
  }

  async #showPreview() {
    if (!this.#builds) return;
    const request = { ...(await this.#values()), drafts: this.#workspace.drafts, step: this.#steps.get(this.#path) };
    const reply = await call("POST", "preview", request).catch(({ message }) => ({ kind: "error", message }));
    if (request.path === this.#path) showPrompt(reply, (step) => (this.#steps.set(request.path, step), this.#preview()));
  }
}

const chosenModel = () => byId("model").value.trim() || null;
