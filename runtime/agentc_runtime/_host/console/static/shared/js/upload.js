// The control for a file. One that the agent would not take is refused as it is chosen.

import { html, say } from "./dom.js";

const MAX_BYTES = 20 * 2 ** 20;
const SIGNATURE = /^(\x89PNG\r\n|\xff\xd8\xff|GIF8[79]a|RIFF.{4}WEBP|.{0,1024}%PDF-)/s;

/** `take` gets the file's `name`, `size` and `url`. The form may have `room`, which objects to a size, and `wait`. */
export function fileChooser(form, { id, label }, earlier, take) {
  const problem = html("p", { class: "error", role: "alert" });
  say(problem, earlier && `${earlier} is no longer attached, since the page was reloaded. Choose it again.`);
  async function attach(file) {
    try {
      const attached = await read(file);
      const objection = form.room?.(file);
      if (objection) throw new Error(objection);
      take(attached);
    } catch (error) {
      input.value = "";
      say(problem, `${file.name} is not attached. ${error.message}`);
    }
  }
  function onchange() {
    if (!input.files.length) return;
    const reading = attach(input.files[0]);
    form.wait?.(reading);
  }
  const input = html("input", { id, type: "file", accept: "image/png,image/jpeg,image/gif,image/webp,application/pdf", "aria-label": label, onchange });
  return html("div", { class: "stack" }, input, problem);
}

async function read(file) {
  if (file.size > MAX_BYTES) throw new Error("A file can have at most 20 MiB.");
  const start = new Uint8Array(await file.slice(0, 1100).arrayBuffer());
  if (!SIGNATURE.test(String.fromCharCode(...start))) throw new Error("It is not a PNG, JPEG, GIF or WebP image, or a PDF.");
  const reader = new FileReader();
  await new Promise((resolve, reject) => {
    Object.assign(reader, { onload: resolve, onerror: () => reject(reader.error) }).readAsDataURL(file);
  });
  const url = reader.result.replace(";base64,", `;name=${encodeURIComponent(file.name)};base64,`);
  return { name: file.name, size: file.size, url };
}
