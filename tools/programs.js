// Builds the site's two WebAssembly programs, each with the script that loads it.

import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { cpSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";

import { splitWorker } from "./split-worker.js";

/** @typedef {"site" | "preview"} Profile A profile of Cargo.toml. */

export const TARGET = process.env.CARGO_TARGET_DIR ?? "target";

const WASM = "wasm32-unknown-unknown";
const FEATURES = ["--enable-bulk-memory", "--enable-nontrapping-float-to-int"];
const PROGRAMS = [
  { name: "page", loader: "web", optimise: ["-Oz"] },
  // A large function that is inlined into its one caller could not be split off from the first load.
  { name: "worker", loader: "no-modules", optimise: ["-Os", "--one-caller-inline-max-function-size=40"] },
];

/**
 * @param {string} program
 * @param {string[]} args
 * @param {Record<string, string>} env
 */
export async function run(program, args, env = {}) {
  const [code] = await once(spawn(program, args, { stdio: "inherit", env: { ...process.env, ...env } }), "exit");
  if (code !== 0) throw new Error(`${program} failed`);
}

/** A page that has been open since before a release may be given the new worker, and tells by this hash. */
function nameOfBuild() {
  const inFolder = (/** @type {string} */ folder) => readdirSync(folder, { recursive: true, encoding: "utf8" }).map((name) => join(folder, name));
  const sources = [...inFolder("src"), ...inFolder("fixtures/presets"), "Cargo.lock"].filter((path) => statSync(path).isFile());
  const hash = createHash("sha256");
  for (const path of sources.sort()) hash.update(readFileSync(path));
  return hash.digest("hex").slice(0, 16);
}

/** @type {(path: string) => number} */
const modified = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

/**
 * @param {string} site
 * @param {Profile} profile
 */
export async function buildPrograms(site, profile) {
  const packages = PROGRAMS.map(({ name }) => `--package=joinlab-${name}`);
  // A preview has no name, or an edit to the page would rebuild the worker too.
  const env = { JOINLAB_BUILD: profile === "site" ? nameOfBuild() : "" };
  await run("cargo", ["build", "--locked", "--target", WASM, "--profile", profile, ...packages], env);

  const bindings = PROGRAMS.map(async ({ name, loader, optimise }) => {
    const compiled = join(TARGET, WASM, profile, `joinlab_${name}.wasm`);
    const bound = join(TARGET, WASM, profile, name);
    const program = `${name}_bg.wasm`;
    if (modified(join(bound, program)) <= modified(compiled)) {
      await run("wasm-bindgen", [compiled, "--target", loader, "--no-typescript", "--out-name", name, "--out-dir", bound]);
    }
    cpSync(bound, site, { recursive: true });
    if (profile === "site") await run("wasm-opt", [join(bound, program), ...FEATURES, ...optimise, "-o", join(site, program)]);
  });
  await Promise.all(bindings);
  if (profile === "site") splitWorker(site);
}
