// The calls that a run waits for, and deciding on them.

import { control, fieldRows } from "../shared/js/controls.js";
import { html, say } from "../shared/js/dom.js";
import { resolved, toJson } from "../shared/js/values.js";
import { fill, shown } from "./data.js";
import { plain, titled } from "./words.js";

const NEEDS = { approval: "wants to do this", external: "needs a result", question: "asks" };
/** Buttons that have just appeared take no tap, which may be the second half of one meant for what was there before. */
const SETTLING = 600;

/** What the agent wants, in the spec's words. */
export function request(call) {
  const who = html("p", { class: "muted" }, `${call.agents.map(({ name }) => titled(name)).join(" › ")} ${NEEDS[call.kind]}`);
  if (call.kind === "question") return [who, html("h2", { class: "said" }, plain(JSON.parse(call.args.question)))];
  const hasArgs = Object.keys(call.args).length > 0;
  return [who, html("h2", { class: "said" }, call.description ?? titled(call.name)), hasArgs && shown(call.args, call.form)];
}

/** `send` gets the JSON of all decisions, and resolves to an objection unless they were taken. */
export function decisionForm(calls, send) {
  const chosen = new Map();
  const objection = html("p", { class: "error", role: "alert", hidden: true });
  const all = calls.length > 1 && html("button", { class: "primary", disabled: true, onclick: submit }, `Send ${calls.length} decisions`);
  async function submit() {
    if (form.disabled) return;
    form.disabled = true;
    say(objection, null);
    const pairs = [...chosen].map(([id, json]) => `${JSON.stringify(id)}:${json}`);
    const message = await send(`{"decisions":{${pairs}}}`);
    if (!message) return;
    say(objection, plain(message));
    objection.scrollIntoView({ block: "nearest" });
    form.disabled = false;
  }
  function choose(call, json) {
    if (json) chosen.set(call.id, json);
    else chosen.delete(call.id);
    if (all) all.disabled = chosen.size < calls.length;
    else submit();
  }
  const cards = calls.map((call) => card(call, controls(call, (json) => choose(call, json), Boolean(all))));
  const form = html("fieldset", { class: "sections" }, cards, objection, all);
  return form;
}

export function card(call, ...more) {
  const about = call.agents.at(-1).description;
  const inner = call.agents.length > 1 && about && html("p", { class: "description" }, `${titled(call.agents.at(-1).name)}: ${about}`);
  return html("section", { class: "card padded waiting", "aria-label": titled(call.name) }, request(call), inner, ...more);
}

/** Where there are `several` calls, a choice can be changed until all are sent. */
function controls(call, choose, several) {
  const element = html("div", { class: "stack" });
  const [args, result] = [{}, {}];
  const missing = html("p", { class: "error", role: "alert", hidden: true }, "Fill in an answer first.");
  if (call.form) fill(args, call.args, resolved(call.form.type, call.form.named), call.form.named);

  const button = (name, onclick, primary) => html("button", { class: primary && "primary", onclick }, name);
  function draw(content, ...buttons) {
    const hadFocus = element.contains(document.activeElement);
    const row = html("fieldset", { class: "buttons", disabled: true }, buttons);
    setTimeout(() => (row.disabled = false), SETTLING);
    element.replaceChildren(...[content].flat().filter(Boolean), row);
    if (hadFocus) element.querySelector("input, textarea, select")?.focus();
  }
  function decide(words, json, back, detail) {
    choose(json);
    if (several) draw([html("p", { class: "chosen", role: "status" }, words), detail], button("Change", () => (choose(null), back())));
  }
  function deny() {
    const reason = html("textarea", { rows: 2 });
    const confirm = () => decide("To be denied.", JSON.stringify({ deny: reason.value.trim() }), start);
    draw(html("label", { class: "stack" }, "Reason, which the agent reads", reason), button("Back", start), button("Deny", confirm, true));
  }
  function edit() {
    const fields = fieldsOf(call.form, args);
    const confirm = () => decide("To be approved with these changes.", `{"approve":${jsonIn(call.form, args) ?? "{}"}}`, edit, several && frozen(fields));
    draw(fields, button("Back", start), button("Approve with changes", confirm, true));
  }
  function answer() {
    const fields = fieldsOf(call.returns, result);
    function confirm() {
      const json = jsonIn(call.returns, result);
      missing.hidden = json !== undefined;
      if (missing.hidden) decide("To be answered so.", `{"result":${json}}`, answer, several && frozen(fields));
    }
    draw([call.returns && fields, missing], button("Deny…", deny), call.returns && button("Answer", confirm, true));
  }
  function start() {
    if (call.kind !== "approval") return answer();
    const isEditable = call.form && Object.keys(call.args).length > 0;
    draw(null, button("Deny…", deny), isEditable && button("Edit…", edit), button("Approve", () => decide("To be approved.", '"approve"', start), true));
  }
  start();
  return element;
}

const frozen = (fields) => Object.assign(fields, { disabled: true });

const jsonIn = ({ type, named }, slot) => toJson(resolved(type, named), slot, named);

function fieldsOf(described, slot) {
  if (!described) return null;
  const type = resolved(described.type, described.named);
  const form = { named: described.named, changed() {} };
  const whole = () => html("div", { class: "field" }, html("span", {}, "Your answer"), control(type, slot, form, { label: "Your answer" }));
  return html("fieldset", {}, type.kind === "object" && !type.nullable ? fieldRows(type, slot, form) : whole());
}
