// Writes the bundle, and beside it the licence of every package that went into it.
import { readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const folder = "../compiler/agentc_compiler/playground/static/vendor";
const { metafile } = await build({
  entryPoints: ["entry.js"],
  outfile: `${folder}/codemirror.js`,
  banner: { js: "// CodeMirror 6, bundled by editor/build.js. The licences are in LICENSES.txt." },
  bundle: true,
  format: "esm",
  metafile: true,
  minify: true,
});

const packages = Object.keys(metafile.inputs).flatMap((path) => path.match(/.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []);
const notices = [...new Set(packages)].sort().map((path) => {
  const { name, version } = JSON.parse(readFileSync(`${path}/package.json`, "utf8"));
  return `${name} ${version}\n\n${readFileSync(`${path}/LICENSE`, "utf8").trim()}\n`;
});
writeFileSync(`${folder}/LICENSES.txt`, notices.join(`\n${"-".repeat(80)}\n\n`));
