// Starts `agentc lsp`, which does all the work. It is loaded only in a workspace that the user trusts.
const { existsSync } = require("node:fs");
const { join } = require("node:path");
const { commands, window, workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

const IN_VENV = process.platform === "win32" ? ".venv/Scripts/agentc.exe" : ".venv/bin/agentc";
// The server leaves alone whichever of these belong to no project.
const FILES = [{ language: "yaml" }, { pattern: "**/specs/**" }, { pattern: "**/agentc.toml" }];

let client;
let starting = Promise.resolve();

function program() {
  const own = (workspace.workspaceFolders ?? []).map((folder) => join(folder.uri.fsPath, IN_VENV));
  return workspace.getConfiguration("agentc").get("path") || own.find(existsSync) || "agentc";
}

async function stop() {
  if (client?.isRunning()) await client.dispose();
}

async function start(outputChannel) {
  await stop();
  const command = program();
  client = new LanguageClient(
    "agentc",
    { command, args: ["lsp"] },
    {
      documentSelector: FILES.map((files) => ({ scheme: "file", ...files })),
      initializationOptions: { suggestCommand: "editor.action.triggerSuggest" },
      outputChannel,
    },
  );
  try {
    await client.start();
  } catch {
    window.showErrorMessage(`'${command} lsp' did not start. Install agentc, or give its path in the setting agentc.path.`);
  }
}

exports.activate = (context) => {
  const output = window.createOutputChannel("agentc", { log: true });
  const restart = () => (starting = starting.finally(() => start(output)));
  context.subscriptions.push(
    output,
    commands.registerCommand("agentc.restart", restart),
    workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("agentc.path") && restart()),
  );
  return restart();
};

exports.deactivate = stop;
