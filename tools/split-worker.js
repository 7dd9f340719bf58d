// Splits the worker's program in two, so that a first visit fetches only the functions that it runs.
// www/js/start-worker.ts fetches the rest when one of them is first called. docs/performance.md says more.

import { execFileSync, spawnSync } from "node:child_process";
import console from "node:console";
import { createHash } from "node:crypto";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { fileURLToPath, URL } from "node:url";

const FEATURES = ["bulk-memory", "nontrapping-float-to-int", "reference-types", "multivalue"].map((it) => `--enable-${it}`);
const IMPORTS = "const imports = __wbg_get_imports();";
const FIRST_VISIT = fileURLToPath(new URL("first-visit.js", import.meta.url));

/** @param {string} site */
export function splitWorker(site) {
  if (spawnSync("wasm-split", ["--version"]).error) {
    return console.warn("Binaryen's wasm-split is not on PATH, so a first visit will fetch the whole worker.");
  }
  const [program, glue] = [join(site, "worker_bg.wasm"), join(site, "worker.js")];
  const source = readFileSync(glue, "utf8");
  if (!source.includes(IMPORTS)) throw new Error("wasm-bindgen's script has changed: its imports were not found");

  const scratch = mkdtempSync(join(tmpdir(), "joinlab-"));
  const [instrumented, profile, rest] = [join(scratch, "all.wasm"), join(scratch, "profile"), join(scratch, "rest.wasm")];
  /** @param {string[]} args */
  const wasmSplit = (...args) => execFileSync("wasm-split", [...FEATURES, program, ...args], { stdio: "inherit" });
  wasmSplit("--instrument", "-o", instrumented);
  execFileSync(process.execPath, [FIRST_VISIT, glue, instrumented, profile], { stdio: "inherit" });
  wasmSplit(`--profile=${profile}`, "-o1", program, "-o2", rest);
  const bytes = readFileSync(rest);
  rmSync(scratch, { recursive: true });

  // Named by its content: it fits only this first part, so a tab of another release must not find it.
  const name = `worker-rest-${createHash("sha256").update(bytes).digest("hex").slice(0, 16)}.wasm`;
  writeFileSync(join(site, name), bytes);
  writeFileSync(glue, source.replaceAll(IMPORTS, `${IMPORTS} imports.placeholder = placeholders("${name}", () => wasm);`));
}
