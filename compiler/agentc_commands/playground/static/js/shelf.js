// Unsaved edits in the browser's storage, where they outlive the tab and the server, and reach the other tabs.
// An edit is a `text`, and the `base` on disk that it began from.

// A page that the Back button wakes up has missed what the other tabs did meanwhile.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

export class Shelf {
  #prefix;

  /** `onEdit` gets the path and the edit of each change that another tab makes. */
  constructor(project, onEdit) {
    this.#prefix = `edit ${project} `;
    addEventListener("storage", ({ key, newValue }) => {
      if (newValue && key.startsWith(this.#prefix)) onEdit(key.slice(this.#prefix.length), JSON.parse(newValue));
    });
  }

  /** As pairs of a path and its edit. A browser may forbid storage altogether. */
  all() {
    try {
      const own = Object.entries(localStorage).filter(([key]) => key.startsWith(this.#prefix));
      return own.map(([key, value]) => [key.slice(this.#prefix.length), JSON.parse(value)]).sort();
    } catch {
      return [];
    }
  }

  /** Says whether the edit is safe. One that changes nothing is only passed on to the other tabs. */
  put(path, { text, base }) {
    const key = this.#prefix + path;
    try {
      localStorage.removeItem(key); // Should the new text not fit, an older one must not come back in its place.
      localStorage.setItem(key, JSON.stringify({ text, base }));
      if (text === base.text) localStorage.removeItem(key);
      return true;
    } catch {
      return text === base.text;
    }
  }

  /** For a text that is on disk now. A later edit of another tab stays. */
  drop(path, text) {
    if (this.all().some(([each, edit]) => each === path && edit.text === text)) localStorage.removeItem(this.#prefix + path);
  }
}
