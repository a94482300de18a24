// Joins the parts of the page, and keeps them in step with the editor and the disk.

import { offerAgentActions } from "./agent_actions.js";
import { AgentPanel } from "./agent_panel.js";
import { call, shareToken } from "./api.js";
import { assistance } from "./assistance.js";
import { Checker } from "./checker.js";
import { byId, say } from "./dom.js";
import { mark, reveal } from "./editor.js";
import { note } from "./note.js";
import { showProblems } from "./problems.js";
import { agentName, showFiles } from "./sidebar.js";
import { showStrays } from "./strays.js";
import { selectTab } from "./tabs.js";
import { Workspace } from "./workspace.js";

const POLL_MILLISECONDS = 1000;

let project;
/** The revision of the disk that the open files have followed. It is null while the server is out of reach. */
let revision;
/** It stays in the panel while a shared file is edited. */
let agentPath;
/** An agent that has left the disk, and whose run the user has asked to see. */
let strayPath;
let lastModel = "ollama:qwen3";
const shown = {};

const workspace = new Workspace({ changed: show, extensions: (path) => assistance(path, () => workspace.drafts) });
const checker = new Checker(() => ({ revision, agent: agentPath, drafts: workspace.texts, open: workspace.path }), show);
const panel = new AgentPanel(workspace, showUnlisted);
const main = document.querySelector("main");

const isAgent = (path) => project.files.some((file) => file.agent && file.path === path);

function show() {
  if (isAgent(strayPath)) strayPath = undefined;
  if (strayPath) agentPath = strayPath;
  else if (isAgent(workspace.path)) agentPath = workspace.path;
  else if (!isAgent(agentPath)) agentPath = undefined;
  const known = checker.check();
  byId("rename").hidden = byId("delete").hidden = !isAgent(workspace.path);
  showFiles(project, { current: workspace.path, drafts: workspace.drafts, diagnostics: known.diagnostics }, open);
  showProblems(known, workspace.path, { goTo, fix });
  queueMicrotask(showMarks);
  showAgent(known);
  showUnlisted();
}

function showUnlisted() {
  if (!project) return;
  showStrays(panel.underWay.filter(({ path }) => !isAgent(path) && path !== strayPath), ({ path, tab }) => {
    strayPath = path;
    selectTab(tab);
    show();
  });
}

/** Not from within an update of the editor. Until the next answer, the editor moves the marks that it has along with the text. */
function showMarks() {
  const { diagnostics, fresh, failure } = checker.check();
  if (fresh || failure) mark(workspace.view, diagnostics.filter(({ file }) => file === workspace.path), fix);
}

function showAgent({ agent, agents, failure }) {
  if (agents && agent === agentPath && agents !== shown.agents) {
    Object.assign(shown, { agents, agent });
    lastModel = agents[agent]?.model || lastModel;
    panel.show({ path: agent, name: agent ? agentName(project, agent) : "", built: agents[agent], lack: lackOf(agent) });
  }
  if (shown.agents && shown.agent === agentPath) delete main.dataset.waiting;
  else main.dataset.waiting = failure ? `Not loaded. ${failure}` : "Loading…";
}

/** Why the compiler would have no agent to show for a path. */
function lackOf(path) {
  if (path) return isAgent(path) ? "broken" : "gone";
  return project.files.some((file) => file.agent) ? "unchosen" : "none";
}

async function open(path) {
  strayPath = undefined;
  await workspace.open(path);
  history.replaceState(workspace.path, ""); // For a reload.
}

async function goTo({ file, from }) {
  if (file !== workspace.path) await open(file);
  if (file === workspace.path) reveal(workspace.view, from);
}

async function fix({ file, from, to, old, insert }) {
  await goTo({ file, from });
  if (file === workspace.path && workspace.view.state.sliceDoc(from, to) === old) workspace.view.dispatch({ changes: { from, to, insert } });
}

async function followDisk() {
  const before = project;
  const now = await call("GET", "project");
  if (before && now.id !== before.id) return location.reload(); // Another project has taken the port.
  project = now;
  if (!before) await begin();
  if (!revision) shareToken();
  if (now.revision === revision) return;
  await workspace.refresh();
  revision = now.revision;
  show();
}

async function begin() {
  document.title = `${project.name} · agentc`;
  byId("project").textContent = project.name;
  byId("model").value = project.model ?? "";
  workspace.restore(project.id);
  const edited = Object.keys(workspace.drafts);
  await openOr(project.files.some(({ path }) => path === history.state) ? history.state : edited[0]);
  if (edited.length) note(`Your unsaved edits to ${edited.join(", ")} are still here.`);
}

async function openOr(path = project.files.find((file) => file.agent)?.path) {
  if (path) await open(path);
}

/** One at a time, so that an older list of files never follows a newer one. */
let following = Promise.resolve();
const follow = () => (following = following.then(followDisk).then(() => say(byId("alert"), null), disconnect));

function disconnect(error) {
  revision = null;
  const safe = Object.keys(workspace.drafts).length ? " Your unsaved edits are kept." : "";
  say(byId("alert"), error.message + safe);
  if (project) show();
  else main.dataset.waiting = "";
}

async function poll() {
  await follow();
  setTimeout(poll, POLL_MILLISECONDS);
}

offerAgentActions(workspace, {
  model: () => byId("model").value.trim() || lastModel,
  named: (path, former) => panel.named(path, former),
  reload: (path) => follow().then(() => openOr(path)),
});

addEventListener("keydown", (event) => {
  const run = () => "waiting" in main.dataset || panel.run();
  const action = (event.ctrlKey || event.metaKey) && { s: () => workspace.save(), Enter: run }[event.key];
  if (!action || document.querySelector("dialog[open]")) return;
  event.preventDefault();
  action();
});

poll();
