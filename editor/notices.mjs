// The licence of every package that went into one of esbuild's bundles.
import { readdirSync, readFileSync } from "node:fs";

export function notices(metafile) {
  const packages = Object.keys(metafile.inputs).flatMap((path) => path.match(/.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []);
  const texts = [...new Set(packages)].sort().map((path) => {
    const { name, version } = JSON.parse(readFileSync(`${path}/package.json`, "utf8"));
    const licence = readdirSync(path).find((file) => /^licen[cs]e/i.test(file));
    return `${name} ${version}\n\n${readFileSync(`${path}/${licence}`, "utf8").trim()}\n`;
  });
  return texts.join(`\n${"-".repeat(80)}\n\n`);
}
