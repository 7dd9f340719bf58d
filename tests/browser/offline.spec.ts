import { execFileSync } from "node:child_process";
import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";

import { test as base, expect, type Page } from "@playwright/test";

import { Lab } from "./lab";
import { serve, type Server } from "./server";

/** A host with a copy of the site, which a test may change. */
const test = base.extend<{ folder: string; server: Server; lab: Lab }>({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
  folder: async ({}, use, info) => {
    const folder = info.outputPath("site");
    cpSync("dist", folder, { recursive: true });
    await use(folder);
    rmSync(folder, { recursive: true });
  },
  server: async ({ folder }, use) => {
    const server = await serve(folder);
    await use(server);
    server.close();
  },
  lab: ({ page, server }, use) => use(new Lab(page, server.site)),
});

test.use({ serviceWorkers: "allow" });

const releaseOf = (page: Page) => page.locator("meta[name=joinlab-release]").getAttribute("content");
const stored = (page: Page) => page.evaluate(async () => (await caches.keys()).map((name) => name.split(" ").at(-1)));

async function firstVisit(lab: Lab): Promise<void> {
  await lab.open();
  await expect.poll(() => lab.page.evaluate(() => navigator.serviceWorker.controller?.state)).toBe("activated");
}

/** Publishes a release in which Share has another name. */
function publish(folder: string): void {
  const catalog = `${folder}/locales/en.txt`;
  writeFileSync(catalog, readFileSync(catalog, "utf8").replace("page-share = Share", "page-share = Send"));
  execFileSync("node", ["tools/release.js", folder]);
}

test("after one visit a link and a lesson open offline, in either language", async ({ lab, page, server }) => {
  await firstVisit(lab);
  await lab.set("join1.upper", "50 s");
  const [link, figures] = [page.url(), await lab.figures()];
  server.fault = "cut";
  // Without the browser's own cache, only the service worker can answer.
  await (await page.context().newCDPSession(page)).send("Network.clearBrowserCache");

  const later = new Lab(await page.context().newPage(), lab.site);
  await later.open(link.replace("#", "index.html?from=chat#"));
  expect(await later.figures()).toEqual(figures);
  await later.press("Switch to Chinese (中文)");
  await expect(later.button("播放")).toBeVisible();
  await later.open(`${lab.site}?lesson=first-join`);
  await expect(later.page.locator(".lesson .kind")).toContainText("事故");
});

test("a host that fails or never answers is as good as none", async ({ lab, server }) => {
  await firstVisit(lab);
  for (const fault of ["failing", "silent"] as const) {
    server.fault = fault;
    await lab.reload();
    await expect(lab.button("Play")).toBeVisible();
  }
});

test("a new release shows on the next load, keeps the work and replaces the stored one", async ({ lab, page, server, folder }) => {
  await firstVisit(lab);
  await page.evaluate(() => caches.open("another-site").then(() => undefined));
  await lab.set("join1.upper", "50 s");
  const old = await releaseOf(page);

  publish(folder);
  await lab.reload();
  await expect(lab.button("Send")).toBeVisible();
  await expect(lab.value("join1.upper")).toHaveValue("50 s");
  const release = await releaseOf(page);
  expect(release).not.toBe(old);
  await expect.poll(() => stored(page)).toEqual(["another-site", release]);

  server.fault = "cut";
  await lab.reload();
  await expect(lab.button("Send")).toBeVisible();
});

test("a release that is only half uploaded does not replace the stored one", async ({ lab, page, server, folder }) => {
  await firstVisit(lab);
  const old = await releaseOf(page);
  publish(folder);
  writeFileSync(`${folder}/locales/zh.txt`, "page-play = cut sho");

  const outcome = await page.evaluate(async () => {
    const registration = await navigator.serviceWorker.ready;
    await registration.update();
    const next = registration.installing!;
    return new Promise((ended) => (next.onstatechange = () => ended(next.state)));
  });
  expect(outcome).toBe("redundant");
  expect(await stored(page)).toEqual([old]);

  server.fault = "cut";
  await lab.reload();
  await expect(lab.button("Share")).toBeVisible();
});

test.describe("without the service worker", () => {
  test.use({ serviceWorkers: "block" });

  test("a first visit fetches only the first part of the worker, and Tune the rest", async ({ lab, page }) => {
    const rest: string[] = [];
    page.context().on("request", (request) => request.url().includes("worker-rest") && rest.push(request.url()));
    await lab.open();
    await page.getByRole("button", { name: "Play", exact: true }).last().click();
    await page.waitForLoadState("networkidle");
    expect(rest).toEqual([]);
    await lab.tab("Tune");
    await expect.poll(() => rest.length).toBe(1);
  });
});
