// Writes the extension as one file, and beside it the licences.
import { copyFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";
import { notices } from "../notices.mjs";

const { metafile } = await build({
  entryPoints: ["extension.js"],
  outfile: "dist/extension.js",
  bundle: true,
  external: ["vscode"],
  metafile: true,
  minify: true,
  platform: "node",
});
writeFileSync("dist/LICENSES.txt", notices(metafile));
copyFileSync("../../LICENSE", "dist/LICENSE");
