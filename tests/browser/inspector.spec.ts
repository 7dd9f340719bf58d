import { readFile } from "node:fs/promises";

import { AxeBuilder } from "@axe-core/playwright";
import type { Locator } from "@playwright/test";

import { expect, joinlab, type Lab, test } from "./lab";

const inspector = (lab: Lab): Locator => lab.page.locator(".inspector");
const story = (lab: Lab): Locator => inspector(lab).getByRole("article");
const part = (lab: Lab, fate: string): Locator => inspector(lab).locator(`button[data-fate="${fate}"]`);
const list = (lab: Lab, title: string): Locator => inspector(lab).getByRole("group", { name: title, exact: true });
const lines = (lab: Lab, title: string): Locator => list(lab, title).locator("tbody tr");

async function click(lab: Lab, target: Locator): Promise<void> {
  await target.click();
  await lab.settled();
}

async function search(lab: Lab, key: string): Promise<void> {
  await inspector(lab).getByRole("searchbox").fill(key);
  await lab.settled();
}

/** One of the scenarios beside this file, at its end. */
async function open(lab: Lab, name: string): Promise<void> {
  await lab.openLinkTo(`tests/browser/scenarios/${name}.toml`);
}

test("a key's story is the command line's, and its fix saves the row", async ({ lab }) => {
  await lab.open();
  await search(lab, "2");
  const headline = joinlab("why", "first-join", "--key", "2").split("\n")[0]!;
  await expect(story(lab).locator(".story-headline")).toHaveText(headline);
  await lab.press("Widen the bound to 45 s");
  await expect(lab.editor).toContainText("INTERVAL '45' SECOND");
  await expect(story(lab)).toHaveAttribute("data-fate", "matched");
  await lab.press("Matched payments 2.");
  await expect(story(lab)).toContainText("payments 2 came second");
  await search(lab, "<b>99</b>");
  await expect(inspector(lab)).toContainText("No row with the key <b>99</b> has arrived.");
});

const FATES: Record<string, Record<string, string>> = {
  interval: {
    matched: "came first",
    "partner-gone": "had been cleaned up",
    "partner-late": "would have matched",
    "out-of-bounds": "the bound is 30 s",
    "failed-condition": "the pair fails",
    "null-key": "NULL equals nothing",
    "no-partner": "has its key",
    filtered: "never reached",
  },
  window: { late: "dropped as late", "other-window": "in another window" },
  lookup: {
    "cache-hit": "in the cache",
    "cache-miss": "missed the cache",
    stale: "It should have had level = gold",
    "cached-miss": "has no such row",
    "in-database": "a write to the database",
  },
  chain: {
    expired: "state TTL",
    "not-reached": "no row of payments has its key",
    deduplicated: "kept another row",
    aggregated: "went into an aggregate",
    replaced: "updated or deleted it",
    retraction: "back from the sink",
  },
};

for (const [scenario, fates] of Object.entries(FATES)) {
  test(`each fate of the ${scenario} scenario lists its rows, and they tell their story`, async ({ lab }) => {
    await open(lab, scenario);
    for (const [fate, words] of Object.entries(fates)) {
      await click(lab, part(lab, fate));
      await expect(inspector(lab).locator(".list-head .muted")).toHaveText(await part(lab, fate).locator("b").innerText());
      await click(lab, lines(lab, "Input rows").first());
      await expect(story(lab).locator(".story-headline")).toContainText(words);
    }
  });
}

test("a waiting row names the watermark that it waits for, and so does the State tab", async ({ lab }) => {
  await lab.open();
  await lab.press("Reset to the start");
  for (let step = 0; step < 3; step++) await lab.press("Step forward");
  await click(lab, part(lab, "waiting"));
  await click(lab, lines(lab, "Input rows").first());
  await expect(story(lab)).toContainText("until the watermark reaches 10:00:54.001. The watermark is at 10:00:06, held there by payments.");
  await lab.tab("State");
  await expect(lines(lab, "Rows in state")).toHaveCount(2);
  await expect(list(lab, "Rows in state").locator("tr.selected")).toContainText("At watermark 10:00:54.001");
});

test("a retraction leads to the row that it cancels and the event that caused it", async ({ lab }) => {
  await lab.open();
  await lab.preset("Retractions");
  await lab.tab("Changelog");
  await expect(list(lab, "Changes").getByRole("columnheader", { name: "order_id" })).toHaveAttribute("title", "orders.order_id");
  await click(lab, lines(lab, "Changes").filter({ hasText: "-D" }).last());
  const lineage = inspector(lab).locator(".inspector-footer");
  await expect(lineage.locator("p", { hasText: "on the arrival of" }).getByRole("button")).toContainText("payments");
  await click(lab, lineage.locator("p", { hasText: "Cancels" }).getByRole("button"));
  await expect(list(lab, "Changes").locator("tr.selected.cancelled")).toContainText("NULL");
  await click(lab, lineage.locator("p", { hasText: "Made from" }).getByRole("button"));
  await expect(story(lab)).toContainText("Its row with NULLs was retracted.");
});

test("the changelog and its table fit side by side on a laptop", async ({ lab, page }) => {
  await page.setViewportSize({ width: 1440, height: 900 });
  for (const preset of ["first-join", "retractions", "three-streams"]) {
    await lab.openLinkTo(preset);
    await lab.tab("Changelog");
    const hidden = (lists: Element[]) => lists.map((it) => it.scrollWidth - it.clientWidth);
    expect(await inspector(lab).locator(".virtual-list").evaluateAll(hidden)).toEqual([0, 0]);
  }
});

test("the Result and Cache tabs show what a stale cache costs, and lists save as inert CSV", async ({ lab, page }) => {
  await open(lab, "lookup");
  await lab.tab("Result");
  await expect(lines(lab, "Differences").filter({ hasText: "Stale answer" }).locator("ins")).toHaveText("gold");
  await lab.tab("Cache");
  await expect(lines(lab, "Entries, most recently used first").first()).toContainText("Stale: the database has level = gold");
  await lab.tab("Changelog");
  const saved = page.waitForEvent("download");
  await lab.press("Save as CSV: Changes");
  const csv = await readFile(await (await saved).path(), "utf8");
  expect(csv.split("\n").slice(0, 2)).toEqual(["\ufeff#,Kind,order_id,level", "1,'+I,1,'=basic"]);
});

test("a long list holds only the lines in sight, and scrolls to both ends by keyboard", async ({ lab }) => {
  await lab.open();
  await lab.manyRows();
  await lab.tab("Changelog");
  const total = (await inspector(lab).locator(".list-head .muted").first().innerText()).replace(",", "");
  expect(Number(total)).toBeGreaterThan(50_000);
  const numbers = lines(lab, "Changes").getByRole("button");
  await expect(numbers.last()).toHaveText(total);
  expect(await numbers.count()).toBeLessThan(41);
  await list(lab, "Changes").press("Home");
  await expect(numbers.first()).toHaveText("1");
  await numbers.first().press("Enter");
  await expect(inspector(lab).locator(".inspector-footer")).toContainText("Made from");
  await list(lab, "Changes").press("End");
  await expect(numbers.last()).toHaveText(total);
});

for (const [colorScheme, width, height] of [
  ["light", 1440, 900],
  ["dark", 390, 844],
] as const) {
  test(`no tab has a serious accessibility fault, ${colorScheme} at ${width}x${height}`, async ({ lab, page }) => {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height });
    await open(lab, "lookup");
    await click(lab, part(lab, "stale"));
    await click(lab, lines(lab, "Input rows").first());
    for (const tab of ["Why", "State", "Changelog", "Result", "Cache"]) {
      await lab.tab(tab);
      const { violations } = await new AxeBuilder({ page }).include(".inspector").options({ preload: false }).analyze();
      const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
      expect(serious.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`))).toEqual([]);
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
    }
  });
}
