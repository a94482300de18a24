// The open files: what is typed, what is on disk, and what happens when both have changed.

import { call } from "./api.js";
import { byId, say } from "./dom.js";
import { changeTo, editable, newView, reveal } from "./editor.js";

const read = (path) => call("GET", `file?${new URLSearchParams({ path })}`);
const textOf = (file) => file.state.doc.toString();
const isEdited = (file) => textOf(file) !== file.base.text;

export class Workspace {
  view = newView(byId("editor"));
  /** By path: the editor's `state`, the `base` on disk that it began from, and whether that is `outdated`. */
  #files = new Map();
  #current;
  #onEdit;
  #last = Promise.resolve();

  constructor(onEdit) {
    this.#onEdit = onEdit;
    byId("save").onclick = () => this.save();
    byId("take-theirs").onclick = () => this.#inTurn(() => this.#takeTheirs(this.#current));
    byId("keep-mine").onclick = () => this.#inTurn(() => this.#keepMine(this.#current));
    addEventListener("beforeunload", (event) => this.#edited().length && event.preventDefault());
  }

  get path() {
    return this.#current?.path;
  }

  get drafts() {
    return Object.fromEntries(this.#edited().map((file) => [file.path, textOf(file)]));
  }

  open(path) {
    return this.#inTurn(async () => {
      if (!this.#files.has(path)) this.#add(path, await read(path));
      this.#current = this.#files.get(path);
      this.view.setState(this.#current.state);
      say(byId("note"), null);
    });
  }

  /** Saves every edited file, and says whether that worked. */
  async save() {
    await this.#inTurn(async () => {
      say(byId("note"), null);
      for (const file of this.#edited()) await this.#write(file, file.base.version);
      const unseen = this.#edited().find((file) => file.outdated && file !== this.#current);
      if (unseen) throw new Error(`${unseen.path} was changed elsewhere, and is not saved. Open it to choose a version.`);
    });
    return !this.#edited().length;
  }

  /** A file that is not being edited follows the disk. */
  refresh() {
    return this.#inTurn(async () => {
      for (const file of this.#files.values()) {
        const disk = await read(file.path);
        file.outdated = (disk?.version ?? null) !== file.base.version;
        if (file.outdated && (!isEdited(file) || disk?.text === textOf(file))) this.#load(file, disk);
      }
    });
  }

  /** Follows the disk, and goes to where the open file changed. */
  async showAddition() {
    const before = this.view.state;
    await this.refresh();
    const { from, insert } = changeTo(before, this.view.state.doc.toString()).changes;
    if (insert) reveal(this.view, from);
  }

  #edited() {
    return [...this.#files.values()].filter(isEdited);
  }

  #add(path, base) {
    if (!base) throw new Error(`There is no file ${path}.`);
    const file = { path, base, outdated: false };
    file.state = editable(path, base.text, (state, changed) => {
      file.state = state;
      if (!changed) return;
      this.#show();
      this.#onEdit();
    });
    this.#files.set(path, file);
  }

  async #write(file, version) {
    const text = textOf(file);
    try {
      file.base = { text, ...(await call("PUT", "file", { path: file.path, text, version })) };
      file.outdated = false;
    } catch (error) {
      if (error.status !== 409) throw error;
      file.outdated = true;
    }
  }

  #load(file, disk) {
    Object.assign(file, { base: disk ?? { text: "", version: null }, outdated: false });
    const change = changeTo(file.state, file.base.text);
    if (file === this.#current) this.view.dispatch(change);
    else file.state = file.state.update(change).state;
  }

  async #takeTheirs(file) {
    const copy = await call("POST", "copy", { path: file.path, text: textOf(file) });
    this.#load(file, await read(file.path));
    say(byId("note"), `Your version is kept as ${copy.path}.`);
  }

  async #keepMine(file) {
    const disk = await read(file.path);
    const copy = disk && (await call("POST", "copy", { path: file.path, text: disk.text }));
    await this.#write(file, disk?.version ?? null);
    say(byId("note"), copy && `The other version is kept as ${copy.path}.`);
  }

  /** One at a time, or a refresh could take this page's own save for someone else's. */
  #inTurn(job) {
    const failed = (error) => say(byId("note"), error.message);
    return (this.#last = this.#last.then(job).catch(failed).then(() => (this.#show(), this.#onEdit())));
  }

  #show() {
    const file = this.#current;
    if (!file) return;
    byId("path").textContent = file.path;
    byId("saved").textContent = isEdited(file) ? "Unsaved" : file.base.version ? "Saved" : "Removed from disk";
    byId("save").disabled = !this.#edited().length;
    byId("conflict").hidden = !file.outdated;
  }
}
