// The dialog that asks for a name.

import { byId, say } from "./dom.js";

const dialog = byId("naming");
byId("naming-cancel").onclick = () => dialog.close();

/** It stays open, with the error's message, for as long as `use` fails. */
export function askName({ title, help, example, confirm }, use) {
  const [input, button] = [byId("naming-name"), byId("naming-confirm")];
  byId("naming-title").textContent = title;
  byId("naming-help").textContent = help;
  button.textContent = confirm;
  Object.assign(input, { value: "", placeholder: example });
  say(byId("naming-error"), null);
  dialog.querySelector("form").onsubmit = async (event) => {
    event.preventDefault();
    button.disabled = true;
    try {
      await use(input.value.trim());
      dialog.close();
    } catch (error) {
      say(byId("naming-error"), error.message);
    }
    button.disabled = false;
  };
  dialog.showModal();
}
