// Writes the bundle, and beside it the licence of every package that went into it.
import { writeFileSync } from "node:fs";
import { build } from "esbuild";
import { notices } from "../notices.mjs";

const folder = "../../compiler/agentc_commands/playground/static/vendor";
const { metafile } = await build({
  entryPoints: ["entry.js"],
  outfile: `${folder}/codemirror.js`,
  banner: { js: "// CodeMirror 6, bundled by editor/codemirror/build.js. The licences are in LICENSES.txt." },
  bundle: true,
  format: "esm",
  metafile: true,
  minify: true,
});
writeFileSync(`${folder}/LICENSES.txt`, notices(metafile));
