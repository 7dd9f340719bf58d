// Bundles the scripts, styles, translations, course and licences into target/www, where index.html tells Trunk to find them.

import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";

import { build } from "esbuild";

import { course } from "./course.js";
import { crates, notices, npmPackages } from "./notices.js";

const common = { bundle: true, minify: true, metafile: true, outdir: "target/www" };

const bundles = await Promise.all([
  build({ ...common, entryPoints: ["www/js/host.ts"], target: "es2022", globalName: "joinlabHost" }),
  build({ ...common, entryPoints: ["www/js/start-worker.ts"], target: "es2022" }),
  build({ ...common, entryPoints: ["www/styles/main.css"] }),
]);

// One file for each language. Static hosts compress .txt, and would not know .ftl.
mkdirSync("target/www/locales", { recursive: true });
for (const language of readdirSync("www/locales").filter((name) => !name.startsWith("."))) {
  const files = readdirSync(`www/locales/${language}`).filter((name) => name.endsWith(".ftl"));
  const texts = files.sort().map((name) => readFileSync(`www/locales/${language}/${name}`, "utf8"));
  writeFileSync(`target/www/locales/${language}.txt`, texts.join("\n"));
}

writeFileSync("target/www/course.json", course());

const bundled = bundles.flatMap(({ metafile }) => Object.keys(metafile?.inputs ?? {}));
writeFileSync("target/www/third-party.txt", notices([...crates("wasm32-unknown-unknown", "page,worker"), ...npmPackages(bundled)]));
