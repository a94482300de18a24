// Joins the parts of the page, and keeps them in step with the editor and the disk.

import { call, unhurried } from "./api.js";
import { byId, say } from "./dom.js";
import { mark, reveal } from "./editor.js";
import { askName } from "./naming.js";
import { showProblems } from "./problems.js";
import { agentName, showFiles } from "./sidebar.js";
import { Stage } from "./stage.js";
import { Workspace } from "./workspace.js";

const POLL_MILLISECONDS = 1000;

let project;
let analysis;
let analysed;
/** It stays on the stage while a shared file is edited. */
let agentPath;

const analyseSoon = unhurried(analyse, 250);
const workspace = new Workspace(() => (listFiles(), analyseSoon()));
const stage = new Stage(workspace);

async function analyse() {
  const subject = () => JSON.stringify([project.revision, workspace.drafts]);
  const asked = subject();
  if (asked === analysed) return;
  try {
    analysis = await call("POST", "analysis", { drafts: workspace.drafts });
  } catch (error) {
    return say(byId("note"), error.message);
  }
  analysed = asked;
  show();
}

function show() {
  listFiles();
  if (!analysis) return;
  mark(workspace.view, analysis.diagnostics.filter(({ file }) => file === workspace.path));
  showProblems(analysis.diagnostics, workspace.path, goTo);
  stage.show(agentPath, agentPath ? agentName(project, agentPath) : "", analysis.agents);
}

function listFiles() {
  showFiles(project, { current: workspace.path, drafts: workspace.drafts, diagnostics: analysis?.diagnostics ?? [] }, open);
}

async function open(path) {
  await workspace.open(path);
  if (project.files.some((file) => file.agent && file.path === workspace.path)) agentPath = workspace.path;
  show();
}

async function goTo({ file, from }) {
  if (file !== workspace.path) await open(file);
  if (file === workspace.path) reveal(workspace.view, from);
}

async function followDisk() {
  const before = project;
  project = await call("GET", "project");
  if (!before) {
    document.title = `${project.name} · agentc`;
    byId("project").textContent = project.name;
    byId("model").value = project.model ?? "";
    const first = project.files.find((file) => file.agent);
    if (first) await open(first.path);
  }
  if (project.revision !== before?.revision) await workspace.refresh();
}

async function poll() {
  await followDisk().then(() => say(byId("alert"), null), (error) => say(byId("alert"), error.message));
  setTimeout(poll, POLL_MILLISECONDS);
}

async function createAgent(name) {
  if (!/^\p{L}[\p{L}\p{N}_-]*$/u.test(name)) throw new Error("Start with a letter, and use only letters, digits, _ and -.");
  const path = `${project.specs}/${name}.yaml`;
  const model = byId("model").value.trim() || Object.values(analysis?.agents ?? {})[0]?.model || "ollama:qwen3";
  const text = `model: ${JSON.stringify(model)}\ninstructions: |\n  You are a helpful assistant.\n`;
  await call("PUT", "file", { path, text });
  await followDisk();
  await open(path);
}

byId("new").onclick = () =>
  askName({ title: "New agent", help: "Its spec is a new file in the specs folder.", example: "support", confirm: "Create" }, createAgent);

addEventListener("keydown", (event) => {
  const action = (event.ctrlKey || event.metaKey) && { s: () => workspace.save(), Enter: () => stage.run() }[event.key];
  if (!action || byId("naming").open) return;
  event.preventDefault();
  action();
});

poll();
