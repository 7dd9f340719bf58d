import { expect, type Lab, test } from "./lab";

async function runAs(lab: Lab, api: string): Promise<void> {
  await lab.page.getByRole("combobox", { name: "Run as" }).selectOption({ label: api });
  await lab.settled();
}

test("late payments go to the side output, each with its story, and a replay matches them", async ({ lab, page }) => {
  await lab.open();
  await lab.preset("The side output");
  const [matched, aside] = [await lab.number("matched"), await lab.number("side-output")];
  expect(aside).toBeGreaterThan(0);
  await lab.tab("Side output");
  await page.getByRole("group", { name: "Late rows of payments" }).locator("tbody tr").first().click();
  await lab.settled();
  await lab.tab("Why");
  await expect(page.locator(".story-headline")).toContainText("went to the side output");

  await runAs(lab, "intervalJoin, side outputs replayed");
  await expect(lab.metric("matched")).toHaveText(String(matched + aside));
  await expect(page.locator(".story-headline")).toContainText("only when the side output was replayed");
  await runAs(lab, "Flink SQL");
  await expect(lab.editor).not.toContainText("joinlab.api");
  await expect(lab.metric("side-output")).toHaveCount(0);
});

test("a coGroup variant matches the rows that the SQL window join drops", async ({ lab, page }) => {
  await lab.open();
  await lab.preset("Late rows");
  await lab.set("duration", "30 min");
  await lab.tab("Compare");
  await page.getByRole("combobox", { name: "Another API…" }).selectOption({ label: "DataStream coGroup" });
  await lab.settled();
  expect(await lab.number("match-rate-B")).toBeGreaterThan(await lab.number("match-rate-A"));
  await lab.set("variants.0.allowed-lateness", "0 s");
  await expect(lab.metric("match-rate-B")).toHaveText(await lab.metric("match-rate-A").innerText());
});
