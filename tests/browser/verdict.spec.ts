// Whether the result is right, and the hazards that make it wrong.

import { readdirSync } from "node:fs";

import { expect, joinlab, test, type Lab } from "./lab";

/** Opens a job of `fixtures/hazards` with its own files. */
async function openCase(lab: Lab, name: string): Promise<void> {
  const folder = `fixtures/hazards/${name}`;
  const files = readdirSync(folder).filter((file) => file.endsWith(".csv"));
  const data = files.flatMap((file) => ["--data", `${file.replace(".csv", "")}=${folder}/${file}`]);
  await lab.open(joinlab("link", `${folder}/job.sql`, ...data, "--with-rows", "--base", lab.site));
}

const WRONG = [
  ["non-equi-phantom-row", "was dropped before the join, and its +U fails on_hand < at_least", "Filter shelves"],
  ["uuid-blocks-delete", "UUID() differs in the update or delete, so SinkMaterializer", "Write NULL for UUID()"],
  ["ttl-loses-retraction", "expired after 10 min", "Take the TTL off"],
  ["rank-tie-keeps-old", "and the older one stays", "Add sent_at as a second sort key"],
  ["cdc-insert-sent-twice", "two inserts with one primary key", "cdc-events-duplicate"],
] as const;

for (const [name, cause, fix] of WRONG) {
  test(`${name}: the verdict gives the cause, and the fix mends the result`, async ({ lab, page }) => {
    await openCase(lab, name);
    await expect(lab.metric("verdict")).toContainText(cause);
    expect(await lab.number("correct")).toBeLessThan(100);
    await lab.press("Show the rows");
    await expect(page.getByRole("tab", { name: "Result", exact: true })).toHaveAttribute("aria-selected", "true");
    await page.getByRole("button", { name: fix }).click();
    await lab.settled();
    await expect(lab.metric("correct")).toHaveText("100%");
  });
}

const WARNED = [
  ["parallel-sink-disorder", "can cross subtasks and arrive out of order", "crossed subtasks and arrived out of order"],
  ["three-way-deleted-comes-back", "can share one sink key", "several rows share one sink key"],
  ["zone-eight-hours", "different time zones", "different zones, 8 h apart"],
] as const;

for (const [name, warning, cause] of WARNED) {
  test(`${name}: Show me goes wrong on a few rows, and Undo brings the files back`, async ({ lab, page }) => {
    await openCase(lab, name);
    const before = await lab.figures();
    await page.locator(".remark.warning", { hasText: warning }).getByRole("button", { name: "Show me" }).click();
    await lab.settled();
    await expect(lab.metric("verdict")).toContainText(cause);
    expect((await lab.figures()).digest).not.toBe(before.digest);
    await lab.press("Undo");
    expect(await lab.figures()).toEqual(before);
  });
}

test("a looked-up row that fails the filter is quoted, and not called absent", async ({ lab, page }) => {
  await openCase(lab, "union-of-two-lookups");
  await expect(lab.metric("correct")).toHaveText("100%");
  await page.getByRole("searchbox").fill("3");
  await lab.settled();
  await page.getByRole("row", { name: /swipes 12/ }).click();
  await expect(page.locator(".story-headline")).toContainText("has a row with its key, but that row fails");
  await expect(page.locator(".story-headline")).toContainText("standing = 'lapsed'");
});

test("a job that died says so, and is not called healthy", async ({ lab, page }) => {
  await lab.open();
  await lab.preset("Crash and restore");
  await lab.set("cluster.sql.checkpoint_interval", "0");
  await expect(lab.metric("verdict")).toContainText("The job died");
  expect(await lab.number("correct")).toBeLessThan(100);
  await expect(page.locator('.diagnosis[data-kind="healthy"]')).toHaveCount(0);
});

test("figures that rest on guesses are marked, and those of a preset are not", async ({ lab, page }) => {
  await lab.openLinkTo("fixtures/figures/bare-sql-tune-loop.sql");
  await expect(lab.metric("guesses")).toContainText("the delay of");
  await expect(lab.metric("match-rate")).toHaveClass(/guess/);
  await lab.preset("Choosing the bound");
  await expect(page.locator(".guess")).toHaveCount(0);
});
