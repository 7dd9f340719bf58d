import { AxeBuilder } from "@axe-core/playwright";

import { expect, type Lab, test } from "./lab";

async function compare(lab: Lab, preset: string, ...rewrites: string[]): Promise<void> {
  await lab.open();
  await lab.preset(preset);
  await lab.set("duration", "20 min");
  await lab.tab("Compare");
  for (const rewrite of rewrites) await lab.press(rewrite);
}

test("four variants run on the same events, and a link carries them", async ({ lab, page, elsewhere }) => {
  await compare(lab, "Choosing the bound", "Regular join", "Window join");
  await page.getByRole("combobox", { name: "Another setting…" }).selectOption({ index: 1 });
  await lab.settled();
  await expect(page.getByText("Four variants are the most")).toBeVisible();

  const [interval, regular, window, longer] = await Promise.all([..."ABCD"].map((it) => lab.number(`match-rate-${it}`)));
  expect(window).toBeLessThan(interval!);
  expect(interval).toBeLessThan(longer!);
  expect(regular).toBe(100);
  expect(await lab.number("retractions-A")).toBe(0);
  expect(await lab.number("retractions-B")).toBeGreaterThan(0);
  await expect(page.locator('[data-chart="compare-state"] li')).toHaveCount(4);
  expect((await page.locator(".compare .charts").boundingBox())!.height).toBeGreaterThan(140);
  const differences = page.getByRole("region", { name: "Rows that differ" });
  await expect(differences.locator("tbody tr").first()).toContainText("NULL");

  // With the job's own bound, the variant is the job.
  await lab.set("variants.2.join1.upper", await lab.value("join1.upper").first().inputValue());
  await expect(lab.metric("differing-D")).toHaveText("0");

  const colleague = await elsewhere();
  await colleague.open(await lab.share());
  for (const panel of [".variants table", ".differences table"]) {
    expect(await colleague.page.locator(panel).innerText()).toBe(await page.locator(panel).innerText());
  }
});

test("a variant becomes the job with the figures that it showed, and undo brings it back", async ({ lab }) => {
  await compare(lab, "Choosing the bound", "Window join");
  const promised = await lab.metric("match-rate-B").innerText();
  await lab.press("Use this SQL: variant B");
  await expect(lab.button("Interval join")).toBeVisible();
  await lab.tab("Play");
  await expect(lab.metric("match-rate")).toHaveText(promised);
  await lab.tab("Compare");
  await lab.press("Undo");
  await expect(lab.metric("match-rate-B")).toHaveText(promised);
  await lab.press("Remove variant B");
  await expect(lab.metric("match-rate-B")).toHaveCount(0);
});

test("a dimension gives three answers", async ({ lab }) => {
  await compare(lab, "Changes as a stream", "Dimension by lookup", "Dimension by regular join");
  expect(await lab.number("queries-A")).toBe(0);
  expect(await lab.number("queries-B")).toBeGreaterThan(0);
  expect(await lab.number("differing-C")).toBeGreaterThan(await lab.number("differing-B"));
});

for (const [width, height] of [
  [1440, 900],
  [390, 844],
] as const) {
  test(`at ${width}x${height} it fits the screen and has no serious accessibility fault`, async ({ lab, page }) => {
    await page.setViewportSize({ width, height });
    await compare(lab, "The window cuts pairs apart", "Regular join", "Interval join");
    const { violations } = await new AxeBuilder({ page }).options({ preload: false }).analyze();
    const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
    expect(serious.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`))).toEqual([]);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
  });
}
