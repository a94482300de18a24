// What a form holds, and its JSON. That is joined as text, so that a number keeps every digit as typed.
//
// A slot holds what was entered for one value: its `text`, `file` or `items`, a union's `member`, and inner `slots`.
// One that started with a value may have the JSON that stands for it while `blank`, `extra` fields, and be `quoted`.
// JSON that the user has `fixed` for it, such as null, takes the place of all that.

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

/**
 * Undefined if nothing was entered. A blank list, map or null that has to be there is given as such,
 * unless it is a field or the whole value of a form that `leavesBlanksOut`.
 */
export function toJson(type, slot, named, { leavesBlanksOut = false } = {}) {
  return jsonOf(type, slot, { named, leavesBlanksOut }, true, !leavesBlanksOut);
}

function jsonOf(type, slot, form, required, isImplied) {
  const json = slot.fixed ?? entered(type, slot, form, required, isImplied) ?? slot.blank;
  return json === undefined && isImplied && type.nullable ? "null" : json;
}

function entered(type, slot, form, required, isImplied) {
  const inner = (type, slot, required = true, isImplied = true) => jsonOf(resolved(type, form.named), slot, form, required, isImplied);
  const within = (name, type, ...more) => inner(type, slotIn(slot, name, resolved(type, form.named)), ...more);
  const object = (pairs) =>
    `{${pairs.filter(([, json]) => json !== undefined).map(([key, json]) => `${JSON.stringify(key)}:${json}`)}}`;
  const { text = "", items = [] } = slot;
  switch (type.kind) {
    case "object": {
      if (isOptional(type, required) && !slot.added) return undefined;
      const fields = type.fields.map(({ name, type, required, env }) =>
        [name, within(name, type, required && !env, required && !env && !form.leavesBlanksOut)]);
      const json = object([...fields, ...(slot.extra ?? [])]);
      // While it is blank, the prompt can show a placeholder for it.
      return json === "{}" && (type.fields.some((field) => field.required) || !(isImplied || slot.added)) ? undefined : json;
    }
    case "list":
      if (!items.length && (!isImplied || type.nullable)) return undefined;
      return `[${items.map((item) => inner(type.item, item)).filter((json) => json !== undefined)}]`;
    case "map":
      if (!items.length && (!isImplied || type.nullable)) return undefined;
      return object(items.map((item) => [item.key ?? "", inner(type.item, item)]));
    case "union":
      return type.members[slot.member] && within(slot.member, type.members[slot.member]);
    case "file":
      return slot.file?.url && JSON.stringify(slot.file.url);
    case "null":
      return isImplied ? "null" : undefined;
    default:
      return text === "" ? undefined : scalar(slot.quoted ? "string" : type.kind, text);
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
