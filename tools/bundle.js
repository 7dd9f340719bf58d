// Bundles all of the site but its two programs: the scripts, styles, translations, course and licences.

import { copyFileSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { build } from "esbuild";

import { course } from "./course.js";
import { crates, notices, npmPackages } from "./notices.js";

/** @param {string} site */
export async function bundle(site) {
  const common = { bundle: true, minify: true, metafile: true, outdir: site };
  const bundles = await Promise.all([
    build({ ...common, entryPoints: ["www/js/host.ts"], target: "es2022", globalName: "joinlabHost" }),
    build({ ...common, entryPoints: ["www/js/start-worker.ts"], target: "es2022" }),
    build({ ...common, entryPoints: ["www/styles/main.css"] }),
  ]);
  copyFileSync("www/icon.svg", join(site, "icon.svg"));

  // One file for each language. Static hosts compress .txt, and would not know .ftl.
  mkdirSync(join(site, "locales"));
  for (const language of readdirSync("www/locales").filter((name) => !name.startsWith("."))) {
    const files = readdirSync(`www/locales/${language}`).filter((name) => name.endsWith(".ftl"));
    const texts = files.sort().map((name) => readFileSync(`www/locales/${language}/${name}`, "utf8"));
    writeFileSync(join(site, "locales", `${language}.txt`), texts.join("\n"));
  }

  writeFileSync(join(site, "course.json"), course());

  const bundled = bundles.flatMap(({ metafile }) => Object.keys(metafile?.inputs ?? {}));
  const linked = crates("wasm32-unknown-unknown", ["joinlab-page", "joinlab-worker"]);
  writeFileSync(join(site, "third-party.txt"), notices([...linked, ...npmPackages(bundled)]));
}
