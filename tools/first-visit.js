// Plays the page's part in a first visit, against a worker that notes which of its functions run, and saves that profile.
// Usage: node first-visit.js GLUE INSTRUMENTED PROFILE

import { readFileSync, writeFileSync } from "node:fs";
import process from "node:process";
import { runInThisContext } from "node:vm";

const PAGE_BYTES = 65_536;
const [glue = "", instrumented = "", profile = ""] = process.argv.slice(2);

/** @type {(reply: { body?: any }) => void} */
let replied = () => undefined;
Object.assign(globalThis, { postMessage: (/** @type {object} */ reply) => replied(reply) });
const worker = runInThisContext(`${readFileSync(glue, "utf8")}; wasm_bindgen`).initSync({ module: readFileSync(instrumented) });

/**
 * Sends a `protocol::Request`, and resolves to its replies by their kind.
 * @param {unknown} body
 * @param {string} last The kind of reply to wait for.
 * @returns {Promise<Record<string, any>>}
 */
function ask(body, last = "Settled") {
  return new Promise((resolve, reject) => {
    const replies = {};
    replied = ({ body }) => {
      if (body === last || body[last]) resolve(replies);
      else if (body.Refused) reject(new Error(JSON.stringify(body)));
      else if (typeof body === "object") Object.assign(replies, body);
    };
    globalThis.onmessage?.call(globalThis.self, new globalThis.MessageEvent("message", { data: { serial: 0, body } }));
  });
}

// The first story has a fix, which is run in the background.
const { Opened, Job } = await ask({ Open: "Start" }, "Proved");
await ask({ Learn: "Leave" });
await ask({ ViewState: { ...Opened, playing: true } });
await ask({ ViewState: Opened });
for (const seek of ["Start", { Step: "Forward" }, { Time: 0 }, "End"]) await ask({ Seek: seek });
await ask({ Change: { change: { Slide: [Job.settings[0][0].id, 60_000] }, continues: false } });

const start = worker.memory.grow(4) * PAGE_BYTES;
const length = worker.__write_profile(start, 4 * PAGE_BYTES);
writeFileSync(profile, new Uint8Array(worker.memory.buffer, start, length));
// The worker's message port would keep Node running.
process.exit();
