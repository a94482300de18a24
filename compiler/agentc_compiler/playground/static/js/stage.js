// The right-hand side: the chosen agent's form, prompt, run, picture and code.

import { call, unhurried } from "./api.js";
import { byId, empty } from "./dom.js";
import { changeTo, newView, python } from "./editor.js";
import { Form } from "./form.js";
import { showPicture } from "./picture.js";
import { showPrompt } from "./prompt.js";
import { Run } from "./run.js";
import { selectTab } from "./tabs.js";

export class Stage {
  #workspace;
  #path;
  #builds = false;
  /** By path, what the compiler last made of each agent, and its last run. */
  #agents = new Map();
  #runs = new Map();
  #code = newView(byId("code"));
  #codePath;
  #preview = unhurried(() => this.#showPreview(), 150);
  #form = new Form(this.#preview);
  #noRun = empty("Press Run to see each request, tool call and retry as it happens.");

  constructor(workspace) {
    this.#workspace = workspace;
    byId("model").oninput = this.#preview;
    byId("run").onclick = () => this.run();
    byId("stop").onclick = () => (this.#runs.get(this.#path).stop(), byId("run").focus());
    selectTab("prompt");
  }

  /** `built` is the compiler's account of each agent that builds now. */
  show(path, name, built) {
    for (const entry of Object.entries(built)) this.#agents.set(...entry);
    const agent = this.#agents.get(path);
    if (path !== this.#path || !agent) {
      for (const id of ["prompt", "picture"]) byId(id).replaceChildren(empty(waitingText(path, path in built)));
    }
    [this.#path, this.#builds] = [path, path in built];
    byId("agent").textContent = name;
    byId("model").placeholder = agent?.model ?? "provider:name";
    byId("stale").hidden = this.#builds || !agent;
    this.#form.show(path, agent?.forms);
    this.#showCode(agent?.code ?? { path: "", text: "" });
    if (agent) showPicture(agent.picture);
    this.#showRun();
    this.#preview();
  }

  run() {
    const last = this.#runs.get(this.#path);
    if (!this.#builds || last?.active) return;
    last?.discard();
    const run = new Run({
      changed: () => this.#showRun(),
      saveFiles: () => this.#workspace.save(),
      testSaved: () => this.#workspace.showAddition(),
    });
    this.#runs.set(this.#path, run);
    selectTab("timeline");
    if (document.activeElement === byId("run")) byId("timeline").focus();
    this.#showRun();
    run.start(this.#values());
  }

  #values() {
    return { ...this.#form.values, model: byId("model").value.trim() || null };
  }

  #showRun() {
    const run = this.#runs.get(this.#path);
    const content = run?.timeline.element ?? this.#noRun;
    if (!content.isConnected) byId("timeline").replaceChildren(content);
    byId("usage").textContent = run?.timeline.summary ?? "";
    byId("stop").hidden = !run?.active;
    byId("run").disabled = !this.#builds || Boolean(run?.active);
  }

  #showCode({ path, text }) {
    if (path === this.#codePath) this.#code.dispatch(changeTo(this.#code.state, text));
    else this.#code.setState(python(path, text));
    this.#codePath = path;
  }

  async #showPreview() {
    if (!this.#builds) return;
    const request = { ...this.#values(), drafts: this.#workspace.drafts };
    const reply = await call("POST", "preview", request).catch(({ message }) => ({ kind: "error", message }));
    if (request.path === this.#path) showPrompt(reply);
  }
}

function waitingText(path, builds) {
  if (!path) return "This project has no agents yet. Choose New agent to write the first.";
  return builds ? "Loading…" : "Fix the errors in the spec, and the agent appears here.";
}
