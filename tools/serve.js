// Builds the site, serves it on this machine, and builds it again when a source changes. Reload the page to see that.

import console from "node:console";
import { watch } from "node:fs";
import { createServer } from "node:http";
import process from "node:process";
import { clearTimeout, setTimeout } from "node:timers";
import { parseArgs } from "node:util";

import sirv from "sirv";

import { run } from "./programs.js";

const SOURCES = ["src", "www", "index.html", "fixtures/presets", "fixtures/lessons", "fixtures/course"];
/** An editor saves in several steps, and a checkout changes many files. */
const QUIET_MILLISECONDS = 200;

const { values } = parseArgs({ options: { port: { type: "string", default: "8080" }, release: { type: "boolean" } } });
const build = () => run(process.execPath, ["tools/site.js", ...(values.release ? [] : ["--preview"])]);

await build();
const server = createServer(sirv("dist", { dev: true })).listen(Number(values.port), "127.0.0.1", () => {
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  console.log(`JoinLab is at http://127.0.0.1:${port}/`);
});

let building = Promise.resolve();
let isQueued = false;
/** @type {NodeJS.Timeout | undefined} */
let timer;

function queueBuild() {
  if (isQueued) return;
  isQueued = true;
  building = building.then(async () => {
    isQueued = false;
    await build().then(
      () => console.log("Built again. Reload the page."),
      () => console.error("The build failed. The last site is still served."),
    );
  });
}

for (const source of SOURCES) {
  watch(source, { recursive: true }, () => {
    clearTimeout(timer);
    timer = setTimeout(queueBuild, QUIET_MILLISECONDS);
  });
}
