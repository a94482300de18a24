// The list of the project's agents and other files.

import { byId, html } from "./dom.js";

let shown;

export const agentName = (project, path) => path.slice(project.specs.length + 1).replace(/\.ya?ml$/i, "");

export function showFiles(project, { current, drafts, diagnostics }, open) {
  // An edited file stays within reach after it is removed from the disk.
  const gone = Object.keys(drafts).filter((path) => !project.files.some((file) => file.path === path));
  const entries = [...project.files, ...gone.map((path) => ({ path, agent: false }))].map(({ path, agent }) => ({
    path,
    agent,
    name: agent ? agentName(project, path) : path.slice(project.specs.length + 1),
    current: path === current,
    edited: path in drafts,
    broken: diagnostics.some(({ file, severity }) => file === path && severity === "error"),
  }));
  if (shown === (shown = JSON.stringify(entries))) return;

  const item = ({ path, name, current, edited, broken }) =>
    html("li", {},
      html("button", { class: "file", title: path, "aria-current": current && "true", onclick: () => open(path) },
        html("span", {}, name),
        edited && html("i", { class: "dot", role: "img", "aria-label": "unsaved" }),
        broken && html("i", { class: "dot broken", role: "img", "aria-label": "has errors" })));
  const group = (title, members) => (members.length ? [html("h2", {}, title), html("ul", {}, members.map(item))] : []);

  const list = byId("files");
  const focused = list.contains(document.activeElement) && document.activeElement.title;
  list.replaceChildren(
    ...group("Agents", entries.filter((entry) => entry.agent)),
    ...group("Other files", entries.filter((entry) => !entry.agent)),
  );
  [...list.querySelectorAll("button")].find((button) => button.title === focused)?.focus();
}
