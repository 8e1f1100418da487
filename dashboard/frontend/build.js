// Bundles src/ into ../static/. The result is committed, so installing Zvonek needs no Node.
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

async function bundle(entryPoints, outdir) {
  const { metafile } = await build({
    entryPoints,
    outdir,
    bundle: true,
    minify: true,
    format: "esm",
    target: "es2022",
    jsx: "automatic",
    jsxImportSource: "preact",
    legalComments: "none",
    metafile: true,
  });

  const folders = Object.keys(metafile.inputs).map((path) => path.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0]);
  const licences = [...new Set(folders.filter(Boolean))].sort().map((folder) => {
    const { name, version } = JSON.parse(readFileSync(`${folder}/package.json`));
    const file = readdirSync(folder).find((each) => /^licen[cs]e/i.test(each));
    return `${name} ${version}\n\n${readFileSync(`${folder}/${file}`, "utf8").trim()}\n`;
  });
  writeFileSync(`${outdir}/LICENSES.txt`, licences.join(`\n${"-".repeat(80)}\n\n`));
}

await bundle({ editor: "src/main.jsx" }, "../static/editor");
await bundle(
  {
    refresh: "src/refresh/main.ts",
    timezone: "src/timezone/main.ts",
    library: "src/library/main.tsx",
    segment: "src/conditions/segment.tsx",
  },
  "../static/built",
);
