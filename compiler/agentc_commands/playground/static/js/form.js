// The form for an agent's deps, and for its input or prompt.

import { control, fieldRows, withBlanks } from "./controls.js";
import { byId, html } from "./dom.js";
import { keep, recall } from "./kept.js";
import { resolved, slotIn, toJson } from "./values.js";

const TEXT = { kind: "string", words: "What the user says" };
/** In base64 they still fit into one request. */
const MAX_BYTES_OF_FILES = 45 * 2 ** 20;

export class Form {
  /** By path, the slot that holds all that was entered for the agent. */
  #entered = new Map();
  #path;
  #forms;
  #shown;
  #changed;
  #reading = Promise.resolve();

  constructor(changed) {
    this.#changed = changed;
  }

  show(path, forms) {
    if (this.#shown === (this.#shown = JSON.stringify([path, forms]))) return;
    [this.#path, this.#forms] = [path, forms];
    if (!this.#entered.has(path)) this.#entered.set(path, recall(`${path}:form`, revived) ?? {});
    const sections = forms ? [this.#section("Deps", "deps"), this.#section("Input", forms.input ? "input" : "prompt")] : [];
    byId("form").replaceChildren(...sections.filter(Boolean));
  }

  /** Secrets and files are not in the browser's storage, so they follow a renamed agent here. */
  named(path, former) {
    // An agent can be renamed before its form was ever shown. What was entered is then only in the storage.
    this.#entered.set(path, (former && (this.#entered.get(former) ?? recall(`${path}:form`, revived))) ?? {});
    this.#shown = undefined;
  }

  /** The arguments of a run or a preview, once the chosen files are read. What is blank is left out, as in a command. */
  async values() {
    const [path, { input, named }] = [this.#path, this.#forms];
    const [deps, message] = [this.#part("deps"), this.#part(input ? "input" : "prompt")];
    await this.#reading;
    const json = (part) => toJson(...part, named, { leavesBlanksOut: true }) ?? "{}";
    return { path, deps_json: json(deps), ...(input ? { input_json: json(message) } : { prompt: message[1].text }) };
  }

  #part(name) {
    const type = name === "prompt" ? TEXT : resolved(this.#forms[name], this.#forms.named);
    return [type, slotIn(this.#entered.get(this.#path), name, type)];
  }

  #section(title, name) {
    const [path, [type, slot]] = [this.#path, this.#part(name)];
    const form = {
      named: this.#forms.named,
      leavesBlanksOut: true,
      changed: () => (keep(`${path}:form`, this.#entered.get(path), storable), this.#changed()),
      wait: (reading) => (this.#reading = Promise.all([this.#reading, reading])),
      room: ({ size }) => bytesOfFiles(slot) + size > MAX_BYTES_OF_FILES && "The files of one run can have at most 45 MiB together.",
    };
    const place = { id: `whole-${name}`, label: name, required: true };
    const draw = name === "prompt" ? control : withBlanks;
    const whole = () => html("div", { class: "field" }, html("label", { for: place.id }, name), draw(type, slot, form, place));
    const rows = type.kind === "object" && !type.nullable ? fieldRows(type, slot, form) : [whole()];
    return rows.length > 0 && html("details", { open: true }, html("summary", {}, title), rows);
  }
}

const bytesOfFiles = ({ file, slots = new Map(), items = [] }) =>
  [...slots.values(), ...items].reduce((sum, slot) => sum + bytesOfFiles(slot), file?.size ?? 0);

/** A secret is never stored, and of a file only its name. */
function storable(key, value) {
  if (value instanceof Map) return [...value];
  if (value?.isSecret) return {};
  return key === "file" ? { name: value.name } : value;
}

const revived = (key, value) => (key === "slots" ? new Map(value) : value);
