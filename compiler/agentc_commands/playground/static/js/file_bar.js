// What stands above the editor: the file's name, whether it is saved, and a conflict with the disk.

import { byId, html, say } from "./dom.js";

const CONFLICTS = {
  changed: ["This file was changed elsewhere.", "Choose a version. The other is kept as a copy beside it.", "Load the other version"],
  removed: ["This file was removed or renamed elsewhere.", "Save it again, or keep your text as a copy.", "Keep only a copy"],
  unreadable: ["This file was changed elsewhere.", "Save your text in its place, or keep yours as a copy. Neither version is lost.", "Keep only a copy"],
};

let shownConflict;

export function showFileBar(file, anyEdited) {
  byId("path").textContent = file?.path ?? "";
  byId("saved").textContent = file?.edited ? "Unsaved" : file && !file.unreadable && !file.conflict ? "Saved" : "";
  byId("save").disabled = !anyEdited;
  byId("discard").hidden = !file?.edited || Boolean(file.conflict);
  say(byId("unreadable"), file?.unreadable && `${file.unreadable} The editor does not show what is in the file now.`);
  byId("conflict").hidden = !file?.conflict;
  if (!file?.conflict || shownConflict === (shownConflict = file.conflict)) return;
  const [what, advice, choice] = CONFLICTS[file.conflict];
  byId("conflict").querySelector("p").replaceChildren(html("strong", {}, what), ` ${advice}`);
  byId("take-theirs").textContent = choice;
}
