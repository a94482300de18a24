// The button that makes a test of a finished run.

import { call } from "../api.js";
import { html } from "../dom.js";
import { askName } from "../naming.js";

const TEXTS = {
  title: "Save this run as a test",
  help: "The test is added to the spec. 'agentc test' replays the model's replies, with no key and no network.",
  example: "what this run shows",
  confirm: "Save test",
};

/** `page` has the functions `saveFiles` and `testSaved`. */
export function saveButton(address, page) {
  function onclick() {
    let taken;
    askName(TEXTS, async (name) => {
      if (!(await page.saveFiles())) throw new Error("The test needs your edits saved, and a file could not be.");
      const reply = await call("POST", `${address}/test`, { name, replace: name === taken });
      if (!reply.taken) return page.testSaved();
      taken = name;
      throw new Error(`There is a test called '${name}' already. Choose "${TEXTS.confirm}" again to replace it, or type another name.`);
    });
  }
  return html("button", { onclick }, TEXTS.title);
}

export function savedNote({ name, recording, uploads }) {
  const files = uploads.length > 0 ? ` Its input is in ${uploads.join(", ")}.` : "";
  return html("p", { class: "saved", role: "status" }, `Saved as the test "${name}", with its recording in ${recording}.${files}`);
}
