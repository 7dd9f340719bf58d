// The browser's part of `./dev bench`, on the built site. Each measure goes into a JSON file in BENCH_FOLDER, where the
// cases are. Times are in seconds.

import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";

import type { Browser, Locator, Page, Worker } from "@playwright/test";

import { expect, joinlab, type Lab, test } from "../tests/browser/lab";

/** What src/worker/lib.rs exports. */
declare const wasm_bindgen: {
  time_case(sql: string, events: string, rounds: number): Float64Array;
  time_run(link: string): Float64Array;
  initSync(): { memory: WebAssembly.Memory };
};

const FOLDER = process.env.BENCH_FOLDER ?? ".";
const ROUNDS = 3;

// Or it would fetch the whole site beside the first load.
test.use({ serviceWorkers: "block" });

function report(name: string, figures: object): void {
  writeFileSync(join(FOLDER, `${name}.json`), JSON.stringify(figures));
}

/** A link to benches/orders.toml, which has 100,000 events for each hour. */
function link(lab: Lab, hours: number): string {
  const path = join(FOLDER, "orders.toml");
  writeFileSync(path, readFileSync("benches/orders.toml", "utf8").replace('duration = "1 h"', `duration = "${hours} h"`));
  return joinlab("link", path, "--base", lab.site);
}

const worker = (page: Page): Worker => page.workers().at(-1)!;
const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1]!;

/** WebAssembly's memory never shrinks, so its size is its peak. */
const heap = (page: Page): Promise<number> => worker(page).evaluate(() => wasm_bindgen.initSync().memory.buffer.byteLength);

async function bareRun(page: Page, url: string, rounds: number): Promise<{ events: number; seconds: number }> {
  const runs = [];
  while (runs.length < rounds) runs.push(await worker(page).evaluate((url) => [...wasm_bindgen.time_run(url)], url));
  return { events: runs[0]![0]!, seconds: Math.min(...runs.map((run) => run[1]!)) };
}

/** Moves a slider through these positions, 10 ms apart. Gives the time from the last until the page is final. */
function move(slider: Locator, positions: number[]): Promise<number> {
  return slider.evaluate(async (input: HTMLInputElement, positions) => {
    const app = document.querySelector<HTMLElement>(".app")!;
    let start = 0;
    for (const position of positions) {
      await new Promise((resolve) => setTimeout(resolve, 10));
      start = performance.now();
      input.valueAsNumber = position;
      input.dispatchEvent(new InputEvent("input", { bubbles: true }));
    }
    await new Promise<void>((resolve) => {
      const observer = new MutationObserver(() => app.dataset.busy === "false" && resolve(observer.disconnect()));
      observer.observe(app, { attributeFilter: ["data-busy"] });
    });
    return (performance.now() - start) / 1000;
  }, positions);
}

/** The resident memory of the largest renderer, which holds the page and its worker. */
async function tabBytes(browser: Browser): Promise<number> {
  const { processInfo } = await (await browser.newBrowserCDPSession()).send("SystemInfo.getProcessInfo");
  const ids = processInfo.filter((it) => it.type === "renderer").map((it) => it.id);
  const sizes = execFileSync("ps", ["-o", "rss=", "-p", ids.join()], { encoding: "utf8" });
  return 1024 * Math.max(...sizes.trim().split(/\s+/).map(Number));
}

test("first load", async ({ lab, page }) => {
  const requested = new Set<string>();
  page.context().on("request", (request) => requested.add(request.url()));
  await lab.open();
  await page.waitForLoadState("networkidle");
  const own = [...requested].filter((url) => url.startsWith(lab.site));
  const paths = own.map((url) => url.slice(lab.site.length).replace(/[?#].*/, "") || "index.html");
  const files = Object.fromEntries(paths.map((path) => [path, gzipSync(readFileSync(join("dist", path))).length]));
  report("load", { files, elsewhere: requested.size - own.length, browser: page.context().browser()?.version() });
});

for (const name of ["regular", "interval", "window"]) {
  test(`the ${name} case`, async ({ lab, page }) => {
    await lab.open();
    const [sql, lines] = ["job.sql", "events.jsonl"].map((file) => readFileSync(join(FOLDER, name, file), "utf8"));
    // In pieces, as one message to the browser may not be that long.
    for (const piece of lines!.match(/[^]{1,4000000}/g)!) {
      await worker(page).evaluate((piece) => void ((self as { pieces?: string[] }).pieces ??= []).push(piece), piece);
    }
    const [events, rows_out, seconds] = await worker(page).evaluate(
      ([sql, rounds]) => [...wasm_bindgen.time_case(sql, (self as { pieces?: string[] }).pieces!.join(""), rounds)],
      [sql!, ROUNDS] as const,
    );
    report(name, { events, rows_out, seconds });
  });
}

test("a slider", async ({ lab, page }) => {
  const url = link(lab, 1);
  await lab.open(url);
  const slider = lab.slider("join1.upper");
  const at = Number(await slider.inputValue());
  const [moves, drags, runs] = [[], [], []] as [number[], number[], number[]];
  for (let round = 0; round < 15; round++) {
    const before = await lab.figures();
    moves.push(await move(slider, [at + 1]));
    expect(await lab.figures()).not.toEqual(before);
    drags.push(await move(slider, [5, 4, 3, 2, 1, 0].map((step) => at + step)));
    runs.push((await bareRun(page, url, 1)).seconds);
  }
  report("slider", { run: median(runs), move: median(moves), drag: median(drags) });
});

test("ten times the events", async ({ lab, page }) => {
  await lab.open();
  const small = { ...(await bareRun(page, link(lab, 10), ROUNDS)), bytes: await heap(page) };
  const large = { ...(await bareRun(page, link(lab, 100), 2)), bytes: await heap(page) };
  report("scale", { small, large });
});

test("ten million events", async ({ lab, page, browser }) => {
  await page.addInitScript(() => {
    const note = (task: PerformanceEntry): void => void performance.mark("stall", { detail: task.duration / 1000 });
    new PerformanceObserver((tasks) => tasks.getEntries().forEach(note)).observe({ type: "longtask" });
  });
  const [url, start] = [link(lab, 100), Date.now()];
  await page.goto(url);
  await page.getByRole("progressbar").waitFor();
  await page.evaluate(() => performance.clearMarks());
  await lab.settled();
  const seconds = (Date.now() - start) / 1000;
  const events = Number((await lab.metric("events").innerText()).match(/[\d,]+/)![0].replaceAll(",", ""));
  const [seeks, shown] = [[] as number[], new Set<string>()];
  for (const position of [410, 37, 251, 499, 120, 333, 5, 468, 190]) {
    seeks.push(await move(page.getByRole("slider", { name: "Moment" }), [position]));
    shown.add(await lab.metric("matched").innerText());
  }
  expect(shown.size).toBe(seeks.length);
  const stalls = await page.evaluate(() => performance.getEntriesByName("stall").map((it) => (it as PerformanceMark).detail as number));
  report("long", { events, seconds, bytes: await tabBytes(browser), stall: Math.max(0, ...stalls), seek: Math.max(...seeks) });
});
