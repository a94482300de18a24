// Showing a value, and putting it into a form. Each of its scalars is JSON text, so that a number keeps its digits.

import { html } from "../shared/js/dom.js";
import { resolved, slotIn } from "../shared/js/values.js";
import { plain, titled } from "./words.js";

const WORDS = { true: "Yes", false: "No", null: "None", '""': "Empty" };
const BLANKS = ['""', "null", "[]", "{}"];
const ANY = { kind: "json" };

const isScalar = (value) => typeof value === "string";
const textOf = (json) => (json.startsWith('"') ? JSON.parse(json) : json);

export function jsonOf(value) {
  if (isScalar(value)) return value;
  if (Array.isArray(value)) return `[${value.map(jsonOf)}]`;
  return `{${Object.entries(value).map(([name, inner]) => `${JSON.stringify(name)}:${jsonOf(inner)}`)}}`;
}

/** With a `form`, each field has its description. */
export function shown(value, form) {
  return show(value, form?.type ?? ANY, form?.named);
}

function show(value, declared, named) {
  if (isScalar(value)) {
    return Object.hasOwn(WORDS, value) ? html("span", { class: "word" }, WORDS[value]) : html("span", { class: "said", dir: "auto" }, plain(textOf(value)));
  }
  let type = resolved(declared, named);
  if (type.kind === "union") type = resolved(type.members[memberFor(value, type, named)] ?? ANY, named);
  if (!Object.keys(value).length) return html("span", { class: "word" }, "Nothing");
  if (Array.isArray(value)) return html("ul", { class: "items" }, value.map((item) => html("li", {}, show(item, type.item ?? ANY, named))));
  return html("dl", {}, Object.entries(value).map(([name, inner]) => {
    const field = type.fields?.find((each) => each.name === name);
    return html("div", {},
      html("dt", {}, type.kind === "map" ? plain(name) : titled(name), field?.description && html("span", { class: "description" }, field.description)),
      html("dd", {}, show(inner, field?.type ?? type.item ?? ANY, named)));
  }));
}

/** A form that is filled so, and left alone, gives the same value back. */
export function fill(slot, value, type, named) {
  const into = (owner, name, inner, declared) => {
    const own = resolved(declared, named);
    fill(name === null ? owner : slotIn(owner, name, own), inner, own, named);
    return owner;
  };
  const json = jsonOf(value);
  if (BLANKS.includes(json)) slot.blank = json;
  if (json === "null") return;
  if (type.kind === "union") {
    const member = memberFor(value, type, named);
    if (member < 0) slot.blank = json;
    else into(slot, (slot.member = String(member)), value, type.members[member]);
  } else if (type.kind === "object" && fits(value, type, named)) {
    [slot.added, slot.extra] = [true, []];
    for (const [name, inner] of Object.entries(value)) {
      const field = type.fields.find((each) => each.name === name);
      if (field) into(slot, name, inner, field.type);
      else slot.extra.push([name, jsonOf(inner)]);
    }
  } else if ((type.kind === "list" || type.kind === "map") && !isScalar(value)) {
    slot.items = Object.entries(value).map(([key, item]) => into({ key }, null, item, type.item));
  } else if (type.kind === "choice" || !isScalar(value) || (type.kind === "json" && !json.startsWith('"'))) {
    slot.text = json;
  } else {
    [slot.text, slot.quoted] = [textOf(json), json.startsWith('"')];
  }
}

const memberFor = (value, { members }, named) => members.findIndex((member) => fits(value, resolved(member, named), named, true));

/** Enough to tell the members of a union apart. Only `strictly` are an object's fields looked at. */
function fits(value, type, named, strictly) {
  const isObject = !isScalar(value) && !Array.isArray(value);
  if (value === "null") return Boolean(type.nullable);
  switch (type.kind) {
    case "object": {
      const holds = ({ name, type, required }) => (Object.hasOwn(value, name) ? fits(value[name], resolved(type, named), named, true) : !required);
      return isObject && (!strictly || type.fields.every(holds));
    }
    case "map":
      return isObject;
    case "list":
      return Array.isArray(value);
    case "union":
      return memberFor(value, type, named) >= 0;
    case "choice":
      return type.options.some(({ json }) => json === value);
    case "integer":
    case "number":
      return isScalar(value) && /^"?-?\d[\d.eE+-]*"?$/.test(value);
    case "json":
      return true;
    default:
      return isScalar(value) && value.startsWith('"');
  }
}
