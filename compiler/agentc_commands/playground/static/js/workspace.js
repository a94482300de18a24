// The open files, and the order in which they are read and written.

import { byId } from "./dom.js";
import { changeTo, newView, nothing, reveal } from "./editor.js";
import { showFileBar } from "./file_bar.js";
import { note } from "./note.js";
import { OpenFile, isRefusal, read } from "./open_file.js";
import { Shelf } from "./shelf.js";

export class Workspace {
  view = newView(byId("editor"));
  #files = new Map();
  #current;
  #shelf;
  #page;
  #last = Promise.resolve();

  /** `page.changed` hears of every change, and `page.extensions` gives the editor's for a path. */
  constructor(page) {
    this.#page = page;
    byId("save").onclick = () => this.save();
    byId("discard").onclick = () => this.#discard();
    byId("take-theirs").onclick = () => this.#settle((file) => this.#takeTheirs(file));
    byId("keep-mine").onclick = () => this.#settle((file) => this.#keepMine(file));
    // A private window forgets the shelf as it closes.
    addEventListener("beforeunload", (event) => this.#edited().length && event.preventDefault());
  }

  get path() {
    return this.#current?.path;
  }

  get drafts() {
    return Object.fromEntries(this.#edited().map((file) => [file.path, file.text]));
  }

  /** The drafts and the text in view, so that what the compiler says of that fits it even if the disk has moved on. */
  get texts() {
    const file = this.#current;
    return file && !file.unreadable ? { ...this.drafts, [file.path]: file.text } : this.drafts;
  }

  /** Takes up the edits that this browser has kept for the project. */
  restore(project) {
    this.#shelf = new Shelf(project, (path, edit) => {
      const file = this.#files.get(path);
      const isOtherBase = file?.base.version !== edit.base.version;
      if (file) file.load(edit);
      else if (edit.text !== edit.base.text) this.#add(path, edit);
      this.#changed();
      if (isOtherBase) this.refresh().catch(() => {}); // The page refreshes as it reconnects.
    });
    for (const [path, edit] of this.#shelf.all()) this.#add(path, edit);
  }

  open(path) {
    return this.#noting(async () => {
      const base = this.#files.has(path) || (await read(path));
      if (!base) throw new Error(`There is no file ${path}.`);
      if (!this.#files.has(path)) this.#add(path, { text: base.text, base });
      (this.#current = this.#files.get(path)).show();
      note(null);
    });
  }

  /** Saves every edited file, or only that one, and says whether that worked. */
  save(only) {
    return this.#inTurn(async () => {
      const failures = [];
      const files = this.#edited().filter(({ path }) => path === (only ?? path));
      for (const file of files) failures.push(await this.#failureToSave(file));
      if (files.length) note(failures.filter(Boolean).join("\n"));
      return failures.every((failure) => failure === null);
    });
  }

  /** Files that are not being edited follow the disk, and close when they leave it. Fails if the server is gone. */
  refresh() {
    return this.#inTurn(async () => {
      for (const file of this.#files.values()) {
        await file.followDisk();
        if (file.edited) continue;
        this.#shelf.drop(file.path, file.text);
        if (file.conflict !== "removed") continue;
        if (file === this.#current) note(`${file.path} was removed or renamed.`);
        this.#close(file);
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
    return [...this.#files.values()].filter((file) => file.edited);
  }

  #add(path, edit) {
    const onEdit = (file) => (this.#shelve(file), this.#changed());
    this.#files.set(path, new OpenFile(path, edit, { view: this.view, extensions: this.#page.extensions(path), onEdit }));
  }

  #close(file) {
    this.#files.delete(file.path);
    if (file !== this.#current) return;
    this.#current = undefined;
    this.view.setState(nothing());
  }

  /** As an edit like any other, so that it can be undone. */
  #discard() {
    note(null);
    this.view.dispatch(changeTo(this.view.state, this.#current.base.text));
    this.view.focus();
  }

  #shelve(file) {
    if (!this.#shelf.put(file.path, file)) note("This browser keeps no copy of your edits. Save before you close the tab.");
  }

  /** Null if it is saved. A conflict in view needs no words, since it has its banner. */
  async #failureToSave(file) {
    try {
      if (await file.write(file.base.version)) return (this.#shelve(file), null);
      return file === this.#current ? "" : `${file.path} was changed elsewhere, and is not saved. Open it to choose a version.`;
    } catch (error) {
      return isRefusal(error) ? error.message : `${file.path} could not be saved, since the playground was not connected.`;
    }
  }

  /** A second click finds the conflict settled, and does nothing. */
  #settle(choice) {
    const file = this.#current;
    this.#noting(() => file?.conflict && this.#files.has(file.path) && choice(file));
  }

  async #takeTheirs(file) {
    const { copy, disk } = await file.setAside();
    const base = disk ?? file.base;
    file.load({ text: base.text, base });
    file.conflict = null;
    this.#shelve(file);
    if (!disk) this.#close(file);
    note(`Your version is kept as ${copy}.`);
  }

  async #keepMine(file) {
    const copy = await file.overwrite();
    this.#shelve(file);
    note(copy && `The other version is kept as ${copy}.`);
  }

  #noting(job) {
    return this.#inTurn(job).catch((error) => note(error.message));
  }

  /** One at a time, or a refresh could take this page's own save for someone else's. */
  #inTurn(job) {
    const result = this.#last.then(job).finally(() => this.#changed());
    this.#last = result.catch(() => {}); // The caller hears of it.
    return result;
  }

  #changed() {
    showFileBar(this.#current, this.#edited().length > 0);
    this.#page.changed();
  }
}
