// Builds the site into dist/. With --preview it is built for a quick rebuild, without LTO and wasm-opt.

import { createHash } from "node:crypto";
import { cpSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join, parse } from "node:path";
import process from "node:process";

import { bundle } from "./bundle.js";
import { buildPrograms, run, TARGET } from "./programs.js";

/**
 * Writes index.html, and puts a hash into the name of each file that it links to, so that no cache has a stale one.
 * @param {string} site
 */
function writePage(site) {
  let page = readFileSync("index.html", "utf8");
  for (const file of new Set(page.match(/(?<="\.\/)[^"]+/g))) {
    const hash = createHash("sha256").update(readFileSync(join(site, file))).digest("hex").slice(0, 16);
    const { name, ext } = parse(file);
    renameSync(join(site, file), join(site, `${name}-${hash}${ext}`));
    page = page.replaceAll(`"./${file}"`, `"./${name}-${hash}${ext}"`);
  }
  writeFileSync(join(site, "index.html"), page);
}

// The last site stays whole until this one is, as it may be being served.
const staging = join(TARGET, "staging");
rmSync(staging, { recursive: true, force: true });
mkdirSync(staging, { recursive: true });

await Promise.all([buildPrograms(staging, process.argv.includes("--preview") ? "preview" : "site"), bundle(staging)]);
writePage(staging);
await run(process.execPath, ["tools/release.js", staging]);

rmSync("dist", { recursive: true, force: true });
cpSync(staging, "dist", { recursive: true });
