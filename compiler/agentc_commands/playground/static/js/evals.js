// The Evals tab: choosing an eval, its progress, and its report.

import { stream } from "./api.js";
import { byId, counted, empty, html, say } from "./dom.js";

const NO_EVALS = "This agent has no evals. Add 'evals' to its spec to score it on a file of labelled rows.";
const CUT_OFF = "The eval was cut off. The replies so far are kept, so it carries on when you run it again.";

/** One for each agent, so that an eval goes on while another agent is looked at. */
export class EvalPanel {
  #page;
  #path;
  #builds = false;
  #names = [];
  /** The AbortController of the eval that is running. */
  #running;
  #choice = html("select", { "aria-label": "Eval" });
  #start = html("button", { class: "primary", onclick: () => this.#run() }, "Run eval");
  #stop = html("button", { onclick: () => this.#running.abort() }, "Stop eval");
  #download = html("a", { hidden: true }, "Download");
  #bar = html("progress", { "aria-label": "Runs done" });
  #status = html("p", { class: "muted", role: "status", hidden: true });
  #error = html("p", { class: "error", role: "alert", hidden: true });
  #report;
  /** The agent's version as it is now, and as it was when the last eval began. */
  #version;
  #reported;
  #outdated = html("p", { class: "retry", hidden: true }, "The agent has changed since this report was made.");
  #controls = html("div", { class: "chooser" }, this.#choice, this.#start, this.#stop, this.#bar, this.#download);
  #element = html("div", { class: "eval" }, this.#controls, this.#status, this.#error, this.#outdated);

  /** `page` has the functions `saveFiles`, `model` and `changed`. */
  constructor(page) {
    this.#page = page;
  }

  get isRunning() {
    return Boolean(this.#running);
  }

  /** `obstacle` says why the agent cannot run, if it cannot. */
  show(path, { evals: names = [], version } = {}, obstacle) {
    if (JSON.stringify(names) !== JSON.stringify(this.#names)) {
      const chosen = this.#choice.value;
      this.#choice.replaceChildren(...names.map((name) => html("option", { value: name, selected: name === chosen }, name)));
    }
    [this.#path, this.#names, this.#builds, this.#version] = [path, names, !obstacle, version];
    const content = names.length || this.#running ? this.#element : empty(obstacle ?? NO_EVALS);
    if (!content.isConnected) byId("evals").replaceChildren(content);
    this.#showControls();
  }

  #showControls() {
    const running = this.isRunning;
    this.#start.hidden = this.#choice.disabled = running;
    this.#stop.hidden = this.#bar.hidden = !running;
    this.#start.disabled = !this.#builds;
    this.#outdated.hidden = this.#download.hidden || this.#reported === this.#version;
    this.#page.changed();
  }

  async #run() {
    const stopping = (this.#running = new AbortController());
    const request = { path: this.#path, model: this.#page.model(), name: this.#choice.value };
    this.#clear();
    this.#stop.focus();
    try {
      if (!(await this.#page.saveFiles())) throw new Error("The eval needs your edits saved, and a file could not be.");
      this.#showReport(request.name, await this.#follow(stream("POST", "evals", request, stopping.signal)));
    } catch (error) {
      const stopped = stopping.signal.aborted;
      say(this.#status, stopped ? "Stopped. The replies so far are kept, so the eval carries on when you run it again." : null);
      say(this.#error, stopped ? null : error instanceof TypeError ? CUT_OFF : error.message);
    }
    const hadFocus = document.activeElement === this.#stop;
    this.#running = undefined;
    this.#showControls();
    if (hadFocus) this.#start.focus();
  }

  async #follow(events) {
    for await (const event of events) {
      if (event.kind === "report") return event.html;
      if (event.kind === "error") throw new Error(event.message);
      if (event.kind === "begun") this.#reported = event.version;
      else this.#showProgress(event);
    }
    throw new Error(CUT_OFF);
  }

  #showProgress({ done, total, errors }) {
    Object.assign(this.#bar, { max: total, value: done });
    say(this.#status, `${done.toLocaleString("en")} of ${counted(total, "run")}${errors ? `, ${counted(errors, "error")}` : ""}`);
  }

  #clear() {
    for (const address of [this.#report?.src, this.#download.href]) URL.revokeObjectURL(address);
    this.#report?.remove();
    this.#download.hidden = true;
    this.#bar.removeAttribute("value");
    say(this.#status, "Starting…");
    say(this.#error, null);
    this.#showControls();
  }

  #showReport(name, text) {
    const addressOf = (page) => URL.createObjectURL(new Blob([page], { type: "text/html" }));
    // The frame inherits this page's policy, which allows a style only with the nonce.
    const styled = text.replace("<style>", `<style nonce="${document.querySelector("script").nonce}">`);
    this.#report = this.#element.appendChild(html("iframe", { title: "Report", sandbox: "", src: addressOf(styled) }));
    Object.assign(this.#download, { href: addressOf(text), download: `${name}.html`, hidden: false });
    say(this.#status, null);
  }
}
