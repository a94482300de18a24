// Making, renaming and deleting agents.

import { call } from "./api.js";
import { byId, say } from "./dom.js";
import { askName } from "./naming.js";
import { note } from "./note.js";

const listed = (items) => new Intl.ListFormat("en").format(items);

/**
 * `page.reload` follows the disk, and then opens a path or else the first agent. `page.model` is for a new agent.
 * `page.named` hears of an agent's new path, and of its former one.
 */
export function offerAgentActions(workspace, page) {
  const noting = (action) => () => action(workspace.path).catch((error) => note(error.message));
  byId("new").onclick = create;
  byId("rename").onclick = noting(rename);
  byId("delete").onclick = noting(remove);

  function create() {
    const texts = { title: "New agent", help: "Its spec is a new file in the specs folder.", example: "support", confirm: "Create" };
    askName(texts, async (name) => {
      const { path } = await call("POST", "agents/create", { name, model: page.model(), drafts: workspace.drafts });
      page.named(path);
      await page.reload(path);
    });
  }

  async function rename(path) {
    const help = "Your edits are saved, and the specs that use this agent and its recordings follow it. Programs, commands and addresses that name it need the new name.";
    let warned = {};
    askName({ title: `Rename ${stem(path)}`, help, value: stem(path), confirm: "Rename" }, async (name) => {
      if (!(await workspace.save())) throw new Error("Nothing was renamed, because one of your edits could not be saved.");
      const reply = await call("POST", "agents/rename", { path, name, accepted: warned.name === name ? warned.breaks : [] });
      if (reply.breaks) {
        warned = { name, breaks: reply.breaks };
        throw new Error(["This would need your attention afterwards:", ...reply.breaks, "Press Rename again to go ahead."].join("\n\n"));
      }
      page.named(reply.path, path);
      await page.reload(reply.path);
      note(`Renamed to ${name}${reply.changed.length ? `, also in ${listed(reply.changed)}` : ""}.`);
    });
  }

  async function remove(path) {
    const users = await call("POST", "agents/users", { path, drafts: workspace.drafts });
    if (!(await agreesToDelete(stem(path), users))) return;
    if (!(await workspace.save(path))) throw new Error("Nothing was deleted, because your edits to this agent could not be saved.");
    const { kept_in } = await call("POST", "agents/delete", { path });
    await page.reload();
    const restore = async () => (await call("POST", "agents/restore", { path, kept_in }), page.reload(path));
    note(`Deleted ${stem(path)}. Its files are in ${kept_in}.`, { label: "Undo", run: noting(restore) });
  }
}

const stem = (path) => path.replace(/.*\/|\.ya?ml$/gi, "");

function agreesToDelete(name, { users, unsure }) {
  const dialog = byId("deleting");
  if (dialog.open) return false;
  byId("deleting-title").textContent = `Delete ${name}?`;
  const warnings = [
    users.length && `It is used by ${listed(users)}, which will not build without it.`,
    unsure.length && `It may be used by ${listed(unsure)}, where errors are in the way of knowing.`,
  ];
  say(byId("deleting-users"), warnings.filter(Boolean).join("\n"));
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue === "delete")));
}
