// A room: `joinlab serve` over plain HTTP, where browsers offer no service worker, clipboard or locks.

import { spawn } from "node:child_process";
import { once } from "node:events";

import { launch } from "puppeteer-core";

import { expect, JOINLAB, joinlab, test as base } from "./lab";

/** The browsers are told that this name is loopback, and still trust it no more than another machine. */
const ROOM = "room.test";

const test = base.extend({
  site: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
    async ({}, use) => {
      const server = spawn(JOINLAB, ["serve", "--site", "dist", "--port", "0"]);
      await use(`http://${ROOM}${/:\d+\//.exec(String(await once(server.stdout, "data")))![0]}`);
      server.kill();
    },
    { scope: "worker" },
  ],
});

test.use({
  serviceWorkers: "allow",
  launchOptions: { executablePath: process.env.CHROMIUM, args: [`--host-resolver-rules=MAP ${ROOM} 127.0.0.1`, "--no-proxy-server"] },
});

const nativeDigest = (preset: string) => (JSON.parse(joinlab("run", preset, "--json")) as { digest: string }).digest;

test("the page plays, edits, shares and switches language over plain HTTP", async ({ lab, page }) => {
  await lab.openLinkTo("retractions");
  expect(await page.evaluate(() => isSecureContext)).toBe(false);
  await expect(page.locator(".transport")).toHaveAttribute("data-digest", nativeDigest("retractions"));

  await lab.preset("A stream is not a table");
  await lab.set("join1.upper", "2 min");
  await expect(lab.metric("match-rate")).toHaveText("100%");
  await lab.editor.click();
  await page.keyboard.press("ControlOrMeta+End");
  await page.keyboard.type("-- mine");
  await lab.settled();

  expect(await lab.share()).toContain(`${lab.site}#v1.`);
  await expect(page.getByRole("dialog")).toContainText("Link copied");
  await expect(page.getByRole("dialog")).not.toContainText("only on your machine");

  await lab.press("Close");
  await lab.press("Switch to Chinese (中文)");
  await expect(lab.button("播放")).toBeVisible();
  await lab.reload();
  await expect(lab.value("join1.upper")).toHaveValue("2 分钟");
  await expect(lab.editor).toContainText("-- mine");
});

// Playwright drives only its own build of Firefox, and Puppeteer the one that people have.
test("so it does in Firefox", async ({ site }) => {
  test.skip(!process.env.FIREFOX, "FIREFOX names no browser");
  const browser = await launch({
    browser: "firefox",
    executablePath: process.env.FIREFOX,
    timeout: 120_000,
    defaultViewport: { width: 1440, height: 900 },
    extraPrefsFirefox: { "network.dns.localDomains": ROOM, "network.proxy.type": 0, "intl.accept_languages": "zh-CN" },
  });
  try {
    const page = await browser.newPage();
    page.setDefaultTimeout(60_000);
    const errors: unknown[] = [];
    page.on("pageerror", (error) => errors.push(error));
    const text = (selector: string) => expect.poll(() => page.evaluate((it) => document.querySelector(it)?.textContent ?? "", selector));

    await page.goto(joinlab("link", "retractions", "--base", site));
    await page.waitForSelector(`.transport[data-digest="${nativeDigest("retractions")}"]`);
    await page.goto(joinlab("link", "first-join", "--base", site));
    await text(".story").toContain("被补了 NULL");
    await page.click(".story button.primary");
    await text("[data-metric=match-rate]").toBe("85.7%");
    await page.click(".editor");
    await page.keyboard.type(" /* mine */ ");
    await page.waitForSelector(".app[data-busy=false]");

    await page.click("header button.primary");
    await text(".share h2").toBe("链接已复制");
    await page.reload();
    await page.waitForSelector(".editor >>> ::-p-text(mine)");
    expect(errors).toEqual([]);
  } finally {
    await browser.close();
  }
});
