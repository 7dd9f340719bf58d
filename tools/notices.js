// The licence notices of the third-party code in a build. bundle.js writes the site's, and `node tools/notices.js`
// prints the command line's.

import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import process from "node:process";

/** @typedef {{ name: string, version: string, license: string, authors: string[], texts: string[] }} Package */

const LICENCE_FILE = /^((un)?licen[cs]e|copying|copyright|notice)(?!.*\.(rs|js|ts)$)/i;
const RULE = "=".repeat(80);

/** @type {(program: string, ...args: string[]) => string} */
const run = (program, ...args) => execFileSync(program, args, { encoding: "utf8", maxBuffer: Infinity });

/**
 * Also those of code that a package has copied in.
 * @param {string} folder
 */
function licenceTexts(folder) {
  const names = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((name) => LICENCE_FILE.test(basename(name)));
  const paths = names.sort().map((name) => join(folder, name));
  return paths.filter((path) => statSync(path).isFile()).map((path) => readFileSync(path, "utf8"));
}

/**
 * The crates that are linked into a program, with the standard library. Macros and build scripts are not.
 * @param {string} target
 * @param {string[]} packages
 * @returns {Package[]}
 */
export function crates(target, packages) {
  const cargo = (/** @type {string[]} */ ...args) => run("cargo", ...args, "--locked");
  const chosen = packages.map((name) => `--package=${name}`);
  const tree = cargo("tree", ...chosen, "--target", target, "--edges", "normal,no-proc-macro", "--prefix", "none");
  const linked = new Set(tree.match(/^\S+ v\S+/gm));
  /** @type {(Package & { source: string | null, manifest_path: string })[]} */
  const known = JSON.parse(cargo("metadata", "--format-version", "1", "--filter-platform", target)).packages;
  const used = known.filter(({ name, version, source }) => source && linked.has(`${name} v${version}`));
  const version = run("rustc", "--version").split(" ")[1] ?? "";
  return [
    { name: "The Rust standard library", version, license: "MIT OR Apache-2.0", authors: ["The Rust Project Contributors"], texts: [] },
    ...used.map((it) => ({ ...it, texts: licenceTexts(dirname(it.manifest_path)) })),
  ];
}

/**
 * The npm packages that these bundled files are from.
 * @param {string[]} files
 * @returns {Package[]}
 */
export function npmPackages(files) {
  const folders = new Set(files.flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []));
  const manifest = (/** @type {string} */ folder) => JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  return [...folders].sort().map((folder) => ({ ...manifest(folder), authors: [], texts: licenceTexts(folder) }));
}

/**
 * For a package that names its licence and is published without the text.
 * @param {Package} it
 */
function mitLicence({ name, license, authors }) {
  if (!/\bMIT\b/.test(license) || license.includes(" AND ")) throw new Error(`${name} comes without its licence, ${license}`);
  return readFileSync("LICENSE", "utf8").replace(/^Copyright .*/m, () => `Copyright (c) ${authors.join(", ") || `The ${name} authors`}`);
}

/**
 * Each text stands once, under all the packages that have it.
 * @param {Package[]} packages
 */
export function notices(packages) {
  /** @type {Map<string, { text: string, users: Set<string> }>} */
  const licences = new Map();
  for (const it of packages) {
    for (const text of it.texts.length > 0 ? it.texts : [mitLicence(it)]) {
      const words = text.replace(/\s+/g, "");
      const licence = licences.get(words) ?? { text: text.trimEnd(), users: new Set() };
      licence.users.add(`${it.name} ${it.version} (${it.license})`);
      licences.set(words, licence);
    }
  }
  const sections = [...licences.values()].map(({ text, users }) => [RULE, ...users, RULE, "", text].join("\n"));
  // Static hosts name no encoding for a text file, so the byte order mark has to.
  return `\ufeffJoinLab contains the third-party software below, under the licences that follow each list.\n\n${sections.join("\n\n")}\n`;
}

if (basename(process.argv[1] ?? "") === "notices.js") {
  process.stdout.write(notices(crates(run("rustc", "--print", "host-tuple").trim(), ["joinlab"])));
}
