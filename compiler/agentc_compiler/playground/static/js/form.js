// The form for an agent's deps, and for its input or prompt. What is entered lives only in this page's memory.

import { control, fieldRows } from "./controls.js";
import { byId, html } from "./dom.js";
import { resolved, slotIn, toJson } from "./values.js";

const TEXT = { kind: "string", words: "What the user says" };

export class Form {
  #entered = {};
  #path;
  #forms;
  #shown;
  #changed;

  constructor(changed) {
    this.#changed = changed;
  }

  show(path, forms) {
    if (this.#shown === (this.#shown = JSON.stringify([path, forms]))) return;
    [this.#path, this.#forms] = [path, forms];
    const sections = forms ? [this.#section("Deps", "deps"), this.#section("Input", forms.input ? "input" : "prompt")] : [];
    byId("form").replaceChildren(...sections.filter(Boolean));
  }

  /** The arguments of a run or a preview. */
  get values() {
    const json = (name) => toJson(...this.#part(name), this.#forms.named) ?? "{}";
    const message = this.#forms.input ? { input_json: json("input") } : { prompt: this.#part("prompt")[1].text };
    return { path: this.#path, deps_json: json("deps"), ...message };
  }

  #part(name) {
    const type = name === "prompt" ? TEXT : resolved(this.#forms[name], this.#forms.named);
    return [type, slotIn(this.#entered, `${this.#path}:${name}`, type)];
  }

  #section(title, name) {
    const [type, slot] = this.#part(name);
    const form = { named: this.#forms.named, changed: this.#changed };
    const id = `whole-${name}`;
    const whole = () =>
      html("div", { class: "field" }, html("label", { for: id }, name), control(type, slot, form, { id, label: name }));
    const rows = type.kind === "object" ? fieldRows(type, slot, form) : [whole()];
    return rows.length > 0 && html("details", { open: true }, html("summary", {}, title), rows);
  }
}
