// The control for a value of each type. Each keeps what is entered in its slot: see values.js.

import { html } from "./dom.js";
import { fileChooser } from "./upload.js";
import { isOptional, resolved, slotIn } from "./values.js";

const BOOLEANS = ["true", "false"].map((json) => ({ label: json, json }));
const INPUT_TYPES = { secret: "password", date: "date" };
const EXAMPLES = { datetime: "2030-01-31T09:00:00Z" };
const BLANKS = { '""': "empty", null: "none" };
const EMPTIES = { string: '""', list: "[]", map: "{}", object: "{}" };
let lastId = 0;

/** A label and a control for each field. `form` has the `named` types and the function `changed`. */
export function fieldRows(type, slot, form) {
  return type.fields.map((field) => {
    const id = `field-${++lastId}`;
    const own = resolved(field.type, form.named);
    const required = field.required && !field.env;
    const label = field.label ?? field.name;
    const place = { id, label, required, hint: hintFor(field), isNullIfBlank: !field.required && !field.env && field.default === null };
    return html("div", { class: "field" },
      html("label", { for: id, title: own.words }, label),
      html("div", {},
        (form.leavesBlanksOut ? withBlanks : control)(own, slotIn(slot, field.name, own), form, place),
        field.description && html("p", { class: "description" }, field.description)));
  });
}

/** Where a blank field is left out, these buttons give it an empty value, or none. */
export function withBlanks(type, slot, form, place) {
  const entry = html("div", {}, control(type, slot, { ...form, changed: () => (draw(), form.changed()) }, place));
  const fixed = html("span", { class: "value muted" });
  const canBeEmpty = type.kind !== "object" || (place.required && !type.fields.some((field) => field.required));
  const canBeNull = (type.nullable || type.kind === "null") && !place.isNullIfBlank;
  const choices = [["empty", canBeEmpty && EMPTIES[type.kind]], ["none", canBeNull && "null"]].filter(([, json]) => json);
  if (!choices.some(([, json]) => json === slot.fixed)) delete slot.fixed;
  const buttons = choices.map(([word, json]) => {
    const onclick = () => ((slot.fixed = slot.fixed === json ? undefined : json), draw(), form.changed());
    return html("button", { class: "quiet", value: json, "aria-label": `Use ${word} for ${place.label}`, onclick }, `use ${word}`);
  });
  function draw() {
    [entry.hidden, fixed.hidden, fixed.textContent] = [Boolean(slot.fixed), !slot.fixed, slot.fixed ?? ""];
    const isFilled = !slot.fixed && Boolean(slot.text || slot.items?.length || slot.added || slot.member);
    for (const button of buttons) {
      button.hidden = isFilled;
      button.setAttribute("aria-pressed", button.value === slot.fixed);
    }
  }
  draw();
  return html("div", { class: "blanks" }, html("div", {}, entry, fixed), buttons);
}

function hintFor({ env, default: fallback, required, type }) {
  if (env?.set) return `from ${env.name}`;
  if (fallback !== null) return `default: ${fallback}`;
  if (env) return `${env.name} is not set`;
  return required || type.nullable ? type.words : `optional ${type.words}`;
}

export function control(type, slot, form, place) {
  const make = { object, list, map: list, union, choice, boolean: choice, file, python, null: nothing }[type.kind] ?? text;
  return make(type, slot, form, { required: true, hint: type.words, ...place });
}

function text({ kind }, slot, form, { id, label, hint }) {
  if (kind === "secret") slot.isSecret = true;
  const multiline = kind === "string" || kind === "json";
  const element = html(multiline ? "textarea" : "input", {
    id,
    type: INPUT_TYPES[kind],
    rows: multiline && 1,
    placeholder: BLANKS[slot.blank] ?? (hint in EXAMPLES ? `such as ${EXAMPLES[hint]}` : hint),
    autocomplete: "off",
    spellcheck: "false",
    "aria-label": label,
    oninput: () => ((slot.text = element.value), form.changed()),
  });
  element.value = slot.text ?? "";
  return element;
}

function choice({ options = BOOLEANS }, slot, form, place) {
  if (!options.some(({ json }) => json === slot.text)) slot.text = "";
  const entries = options.map(({ label, json }) => [json, label]);
  return select(entries, slot.text, place, (value) => ((slot.text = value), form.changed()));
}

function select(entries, chosen, { id, label, hint, required }, choose) {
  const options = [["", required ? "choose" : hint], ...entries];
  return html("select", { id, "aria-label": label, onchange: ({ target }) => choose(target.value) },
    options.map(([value, name]) => html("option", { value, selected: value === chosen }, name)));
}

function file(type, slot, form, place) {
  return redrawn(form, (redraw) =>
    slot.file?.url
      ? removable(html("span", { class: "value" }, slot.file.name), place.label, () => redraw(() => delete slot.file))
      : fileChooser(form, place, slot.file?.name, (chosen) => redraw(() => (slot.file = chosen))));
}

function object(type, slot, form, { label, required }) {
  const fields = () => html("div", { class: "nested", role: "group", "aria-label": label }, fieldRows(type, slot, form));
  if (!isOptional(type, required)) return fields();
  return redrawn(form, (redraw) => {
    const toggle = () => redraw(() => (slot.added = !slot.added));
    return slot.added ? removable(fields(), label, toggle) : adder(`Add ${label}`, toggle);
  });
}

function list(type, slot, form, { label, hint }) {
  const items = (slot.items ??= []);
  function row(item, index, redraw) {
    const name = `${label} ${index + 1}`;
    const value = control(resolved(type.item, form.named), item, form, { label: name });
    const oninput = ({ target }) => ((item.key = target.value), form.changed());
    const key = type.kind === "map" && html("input", { value: item.key, placeholder: "key", "aria-label": `${name} key`, oninput });
    return removable([key, value], name, () => redraw(() => items.splice(index, 1)));
  }
  return redrawn(form, (redraw) => [
    ...items.map((item, index) => row(item, index, redraw)),
    adder(`Add to ${label}`, () => redraw(() => items.push({})), !items.length && hint),
  ]);
}

function union({ members }, slot, form, place) {
  const chosen = html("div", {});
  function draw() {
    const member = members[slot.member] && resolved(members[slot.member], form.named);
    const label = `${place.label} value`;
    chosen.replaceChildren(member ? control(member, slotIn(slot, slot.member, member), form, { label }) : "");
  }
  draw();
  const entries = members.map(({ words }, index) => [String(index), words]);
  const choose = (value) => ((slot.member = value), draw(), form.changed());
  return html("div", { class: "stack" }, select(entries, slot.member, place, choose), chosen);
}

const python = ({ words }) => html("span", { class: "value muted" }, `Only Python can give a ${words}.`);

const nothing = () => html("span", { class: "value muted" }, "null");

const adder = (label, onclick, hint) =>
  html("div", { class: "row" },
    html("button", { class: "quiet", "aria-label": label, onclick }, "+ Add"),
    hint && html("span", { class: "value muted" }, hint));

const removable = (content, label, onclick) =>
  html("div", { class: "row" }, content, html("button", { class: "quiet", "aria-label": `Remove ${label}`, onclick }, "×"));

/** A part that is drawn anew after each change to its shape. The focus stays in it. */
function redrawn(form, draw) {
  const element = html("div", { class: "stack" });
  function redraw(change) {
    change();
    element.replaceChildren(...[draw(redraw)].flat());
    const rows = [...element.children];
    (rows.at(-2) ?? rows[0]).querySelector("input, textarea, select, button")?.focus();
    form.changed();
  }
  element.append(...[draw(redraw)].flat());
  return element;
}
