// The dialog that asks for a name.

import { byId, say } from "./dom.js";

const dialog = byId("naming");
const [input, button, cancel] = ["naming-name", "naming-confirm", "naming-cancel"].map(byId);
cancel.onclick = () => dialog.close();
dialog.oncancel = (event) => cancel.disabled && event.preventDefault();

/** It stays open, with the error's message, for as long as `use` fails. */
export function askName({ title, help, example, confirm, value = "" }, use) {
  byId("naming-title").textContent = title;
  byId("naming-help").textContent = help;
  button.textContent = confirm;
  Object.assign(input, { value, placeholder: example ?? "" });
  say(byId("naming-error"), null);
  dialog.querySelector("form").onsubmit = async (event) => {
    event.preventDefault();
    button.disabled = cancel.disabled = true; // What is under way cannot be called off.
    say(byId("naming-error"), null);
    try {
      await use(input.value.trim());
      dialog.close();
    } catch (error) {
      say(byId("naming-error"), error.message);
    }
    button.disabled = cancel.disabled = false;
  };
  dialog.showModal();
  input.select();
}
