// One open file: what is typed, the version on disk that it began from, and how the disk has moved on since.

import { call } from "./api.js";
import { changeTo, editable, forgetting } from "./editor.js";

/** Its `text` and `version`, or null if there is no such file. */
export const read = (path) => call("GET", `file?${new URLSearchParams({ path })}`);

/** Whether the server refused this one request, and is not out of reach. */
export const isRefusal = ({ status }) => Boolean(status) && status !== 401;

export class OpenFile {
  /** "changed", "removed" or "unreadable", once the disk no longer has the base. */
  conflict = null;
  /** Why the file on disk cannot be read. */
  unreadable = null;
  #view;
  #state;
  #loading = false;

  /** `onEdit` hears of the user's edits, and not of texts that are loaded. */
  constructor(path, { text, base }, { view, extensions, onEdit }) {
    Object.assign(this, { path, base });
    this.#view = view;
    this.#state = editable(path, text, extensions, (state, changed) => {
      this.#state = state;
      if (changed && !this.#loading) onEdit(this);
    });
  }

  get text() {
    return this.#state.doc.toString();
  }

  get edited() {
    return this.text !== this.base.text;
  }

  show() {
    if (this.#view.state !== this.#state) this.#view.setState(this.#state);
  }

  /** An undo across a new base would take back someone else's change, and the next save would not notice. */
  load({ text, base }) {
    const isOtherBase = base.version !== this.base.version;
    const steps = text === this.text ? [] : [changeTo(this.#state, text), ...(isOtherBase ? forgetting : [])];
    if (isOtherBase) Object.assign(this, { base, conflict: null, unreadable: null });
    this.#loading = true;
    for (const step of steps) {
      if (this.#view.state === this.#state) this.#view.dispatch(step);
      else this.#state = this.#state.update(step).state;
    }
    this.#loading = false;
  }

  /** Takes the text on disk, unless that would lose an edit. */
  async followDisk() {
    let disk;
    try {
      disk = await read(this.path);
    } catch (error) {
      if (!isRefusal(error)) throw error;
      return void Object.assign(this, { unreadable: error.message, conflict: this.edited ? "unreadable" : null });
    }
    if (disk && (!this.edited || disk.text === this.text)) this.load({ text: disk.text, base: disk });
    // Where only the line endings have changed, the edit still fits.
    if (disk?.text === this.base.text) this.base = disk;
    this.unreadable = null;
    this.conflict = !disk ? "removed" : disk.version === this.base.version ? null : "changed";
  }

  /** Replaces that version on disk, and says whether it could. What is typed meanwhile stays unsaved. */
  async write(version) {
    const { path, text } = this;
    try {
      const base = { text, ...(await call("PUT", "file", { path, text, version })) };
      Object.assign(this, { base, conflict: null, unreadable: null });
      return true;
    } catch (error) {
      if (error.status !== 409) throw error;
      await this.followDisk();
      return !this.conflict && (!this.edited || this.write(this.base.version));
    }
  }

  /** Keeps the typed text as a copy. Gives the copy's path, and the last that could be read of the file on disk. */
  async setAside() {
    const disk = this.unreadable ? this.base : await read(this.path);
    let text, copy;
    while (text !== this.text) copy = await call("POST", "copy", { path: this.path, text: (text = this.text) });
    return { copy: copy.path, disk };
  }

  /** Saves, whatever is on disk. Gives the path of a copy of that. */
  async overwrite() {
    await this.followDisk();
    const copy = this.conflict && this.conflict !== "removed" ? await call("POST", "copy", { path: this.path }) : null;
    await this.write(copy ? copy.version : this.conflict ? null : this.base.version);
    return copy?.path;
  }
}
