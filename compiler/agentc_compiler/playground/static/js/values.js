// What a form holds, and its JSON. That is joined as text, so that a number keeps every digit as typed.
//
// A slot holds what was entered for one value: its `text`, `file` or `items`, a union's `member`, and inner `slots`.

const NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$/;

export function resolved(type, named) {
  return type.kind === "named" ? resolved({ ...named[type.name], ...only(type) }, named) : type;
}

const only = ({ nullable, words }) => (nullable ? { nullable, words } : { words });

/** The slot for a field or a member. Each kind has its own, so a secret is never shown after its type is edited. */
export function slotIn(owner, name, type) {
  owner.slots ??= new Map();
  const key = `${name}:${type.words}:${type.kind}`;
  if (!owner.slots.has(key)) owner.slots.set(key, {});
  return owner.slots.get(key);
}

/** An object that may be left out is there only once the user has added it. */
export const isOptional = (type, required) => !required || Boolean(type.nullable);

/** Undefined if nothing was entered. */
export function toJson(type, slot, named, required = true) {
  const json = entered(type, slot, named, required);
  return json === undefined && required && type.nullable ? "null" : json;
}

function entered(type, slot, named, required) {
  const inner = (type, slot, required) => toJson(resolved(type, named), slot, named, required);
  const within = (name, type, required) => inner(type, slotIn(slot, name, resolved(type, named)), required);
  const object = (pairs) =>
    `{${pairs.filter(([, json]) => json !== undefined).map(([key, json]) => `${JSON.stringify(key)}:${json}`)}}`;
  const { text = "", items = [] } = slot;
  switch (type.kind) {
    case "object": {
      if (isOptional(type, required) && !slot.added) return undefined;
      const json = object(type.fields.map(({ name, type, required, env }) => [name, within(name, type, required && !env)]));
      // While it is blank, the prompt can show a placeholder for it.
      return json === "{}" && type.fields.some((field) => field.required) ? undefined : json;
    }
    case "list":
      if (isOptional(type, required) && !items.length) return undefined;
      return `[${items.map((item) => inner(type.item, item)).filter((json) => json !== undefined)}]`;
    case "map":
      if (isOptional(type, required) && !items.length) return undefined;
      return object(items.map((item) => [item.key ?? "", inner(type.item, item)]));
    case "union":
      return type.members[slot.member] && within(slot.member, type.members[slot.member], true);
    case "file":
      return slot.file && JSON.stringify(slot.file.url);
    case "null":
      return required ? "null" : undefined;
    default:
      return text === "" ? undefined : scalar(type.kind, text);
  }
}

/** What is not of its kind goes as a string, and the agent's own validation says what is wrong with it. */
function scalar(kind, text) {
  if (["integer", "number", "decimal"].includes(kind) && NUMBER.test(text.trim())) return text.trim();
  if (["choice", "boolean", "json"].includes(kind) && isJson(text)) return text;
  return JSON.stringify(text);
}

function isJson(text) {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}
