// The first request, as the model would get it.

import { byId, html } from "./dom.js";

const MODES = {
  text: "The answer is plain text.",
  tool: "The model answers by calling an output tool.",
  native: "The provider holds the answer to the output schema.",
  prompted: "The instructions ask for the answer as JSON.",
};

/** `choose` is told which of a workflow's steps the user wants to see. */
export function showPrompt(request, choose) {
  const panel = byId("prompt");
  if (request.kind === "error") {
    panel.querySelector(":scope > .error, :scope > .empty")?.remove();
    const outdated = panel.querySelector("section") ? "\nWhat follows is the last prompt that could be made, and is out of date." : "";
    return panel.prepend(html("p", { class: "error" }, request.message + outdated));
  }
  const hadFocus = document.activeElement === panel.querySelector("select");
  const select = html("select", { onchange: () => choose(select.value) },
    request.steps.map((name) => html("option", { selected: name === request.step }, name)));
  function show(...parts) {
    const chooser = request.steps.length > 0 && html("label", { class: "chooser" }, "First request of the step", select);
    panel.replaceChildren(...[chooser, ...parts].filter(Boolean));
    if (hadFocus) select.focus();
  }
  if (request.kind === "no-request") return show(html("p", { class: "muted" }, request.message));
  const opened = new Set([...panel.querySelectorAll("details[open]")].map((tool) => tool.dataset.name));
  const tool = ({ name, description, parameters }) =>
    html("details", { class: "card", "data-name": name, open: opened.has(name) },
      html("summary", {}, html("code", {}, name), html("span", { class: "muted" }, description)),
      html("pre", {}, parameters));
  const section = (title, ...content) => html("section", {}, html("h3", {}, title), ...content);
  const text = (title, content) => content && section(title, html("pre", { class: "card" }, content));
  const tools = (title, listed) => listed.length > 0 && section(title, listed.map(tool));
  const settings = request.settings ? ` with ${request.settings}` : "";
  const parts = [
    request.placeholders.length > 0 &&
      html("p", { class: "muted" }, `Placeholders stand in for ${request.placeholders.join(", ")}.`),
    text("Instructions", request.instructions),
    text("System prompt", request.system_prompt),
    text("User message", request.user_message),
    tools("Tools", request.tools),
    tools("Output tools", request.output_tools),
    text("Output schema", request.output_schema),
    section("Model", html("p", {}, html("code", {}, request.model), `${settings}. ${MODES[request.output_mode]}`)),
  ];
  show(...parts);
}
