// Names a built site after its content, and writes the service worker that keeps it.
// Usage: node release.js FOLDER

import { createHash } from "node:crypto";
import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join, sep } from "node:path";
import process from "node:process";

import { build } from "esbuild";

const site = process.argv[2] ?? "dist";

const [PAGE, SERVICE_WORKER] = ["index.html", "offline.js"];

/** @param {string | Buffer} content */
const sha256 = (content) => createHash("sha256").update(content);
/** @param {string} path */
const integrity = (path) => `sha256-${sha256(readFileSync(join(site, path))).digest("base64")}`;

const paths = readdirSync(site, { recursive: true, encoding: "utf8" })
  .filter((path) => statSync(join(site, path)).isFile() && path !== SERVICE_WORKER)
  .map((path) => path.replaceAll(sep, "/"))
  .sort();
const release = sha256(paths.map((path) => path + integrity(path)).join()).digest("hex").slice(0, 16);

const page = readFileSync(join(site, PAGE), "utf8");
writeFileSync(join(site, PAGE), page.replace(/(?<=name="joinlab-release" content=")\w*/, release));

// The files that the page links to have a hash in their names. www/js/site.ts asks for the others by the release.
const files = paths.map((path) => [path === PAGE || page.includes(`/${path}"`) ? path : `${path}?${release}`, integrity(path)]);
await build({
  entryPoints: ["www/offline/offline.ts"],
  outfile: join(site, SERVICE_WORKER),
  bundle: true,
  minify: true,
  target: "es2022",
  define: { RELEASE: JSON.stringify(release), FILES: JSON.stringify(Object.fromEntries(files)) },
});
