import { readFileSync } from "node:fs";

import { expect, joinlab, test, type Lab } from "./lab";

async function rested(lab: Lab): Promise<void> {
  await expect(lab.page.locator(".tune")).toHaveAttribute("data-tuning", "false", { timeout: 120_000 });
}

async function tune(lab: Lab, preset: string): Promise<void> {
  await lab.open();
  await lab.tab("Tune");
  await lab.preset(preset);
  await lab.page.getByRole("combobox", { name: "Sample" }).selectOption({ label: "Quick: 25,000 events" });
}

async function recommend(lab: Lab, goals: Record<string, string>): Promise<void> {
  for (const [name, value] of Object.entries(goals)) await lab.page.getByRole("spinbutton", { name }).fill(value);
  await lab.press("Recommend");
  await expect(lab.page.getByRole("region", { name: "Recommendation" })).toBeVisible({ timeout: 120_000 });
}

async function stateDelay(lab: Lab, half: string, most: string): Promise<void> {
  await lab.page.getByRole("textbox", { name: "Half within" }).fill(half);
  await lab.page.getByRole("textbox", { name: "99% within" }).fill(most);
  await lab.press("Answer");
  await expect(lab.page.getByRole("region", { name: "About your data" })).toHaveCount(0);
}

test.slow();

test("a goal becomes SQL, as on the command line", async ({ lab }) => {
  await tune(lab, "Choosing the bound");
  await recommend(lab, { Matched: "99" });
  const flags = ["--target", "99", "--events", "25000", "--json"];
  const tuned = JSON.parse(joinlab("tune", "choosing-the-bound", ...flags)) as {
    match_rate: number;
    changes: { to: number }[];
  };
  const rate = await lab.metric("recommended-match-rate").innerText();
  expect(parseFloat(rate)).toBeCloseTo(tuned.match_rate * 100, 1);
  await lab.press("Apply to SQL");
  await expect(lab.value("join1.upper")).toHaveValue(`${tuned.changes[0]!.to / 60_000} min`);
  await expect(lab.button("Applied")).toBeDisabled();
  await lab.reload();
  await expect(lab.page.getByRole("spinbutton", { name: "Matched" })).toHaveValue("99");
});

test("goals that conflict are refused, with the best that fits", async ({ lab }) => {
  await tune(lab, "Choosing the bound");
  await recommend(lab, { Matched: "99", "Peak state": "0.00005" });
  const recommendation = lab.page.getByRole("region", { name: "Recommendation" });
  await expect(recommendation).toContainText("No setting meets all these goals together");
  await expect(recommendation).toContainText("the best match rate is about");
});

test("estimates give way to full runs, which can be cancelled and resumed", async ({ lab }) => {
  await lab.open();
  await lab.preset("Choosing the bound");
  await lab.tab("Tune");
  const sweep = lab.page.getByRole("region", { name: "Sweep" });
  await expect(sweep).toContainText("one-pass estimate", { timeout: 120_000 });
  await lab.press("Cancel");
  await expect(lab.button("Resume")).toBeVisible();
  await expect(sweep).toContainText("one-pass estimate");
  await lab.press("Resume");
  await expect(lab.button("Cancel")).toBeVisible();
  await lab.page.getByRole("combobox", { name: "Sample" }).selectOption({ label: "Quick: 25,000 events" });
  await rested(lab);
  await expect(sweep).not.toContainText("estimate");
});

test("dragging a limit over the delays edits the SQL", async ({ lab }) => {
  await tune(lab, "Choosing the bound");
  const upper = lab.page.getByRole("slider", { name: "Limit over the delays: Upper" });
  await expect(lab.metric("inside")).toContainText(/9[23]/, { timeout: 120_000 });
  await upper.scrollIntoViewIfNeeded();
  await lab.slide(upper, 1);
  await expect(lab.editor).toContainText("INTERVAL '2' HOUR");
  await expect(lab.metric("present-match-rate")).toHaveText("100%", { timeout: 120_000 });
});

test("a cell of the heat map sets both settings", async ({ lab }) => {
  await lab.open();
  await lab.tab("Tune");
  await lab.page.getByRole("combobox", { name: "Second setting" }).selectOption("and Watermark delay of orders");
  await rested(lab);
  const map = lab.page.locator(".grids .plot").first();
  await map.click({ position: { x: 70, y: 150 } });
  await lab.page.locator(".tune-readout").getByRole("button", { name: "Use" }).click();
  await expect(lab.value("orders.watermark")).toHaveValue("0 s");
  await expect(lab.value("join1.upper")).toHaveValue("7 s");
});

test("the report stands alone, keeps the user's text as text, and has no secrets", async ({ lab, elsewhere }) => {
  await lab.open();
  const table = (name: string) => `CREATE TABLE ${name} (order_id BIGINT, t TIMESTAMP(3), WATERMARK FOR t AS t)
    WITH ('connector' = 'kafka', 'format' = 'json', 'properties.ssl.key.password' = 'hunter2');`;
  await lab.setSql(`${table("orders")} ${table("`<b>pay|ments`")}
    SELECT * FROM orders o JOIN \`<b>pay|ments\` p
    ON o.order_id = p.order_id AND p.t BETWEEN o.t AND o.t + INTERVAL '1' SECOND`);
  await lab.tab("Tune");
  await lab.page.getByRole("combobox", { name: "Sample" }).selectOption({ label: "The scenario's own events" });
  await stateDelay(lab, "200 ms", "2 s");
  await recommend(lab, { Matched: "80" });
  await rested(lab);

  await lab.page.context().grantPermissions(["clipboard-read"]);
  await lab.press("Copy as Markdown");
  const markdown = await lab.page.evaluate(() => navigator.clipboard.readText());
  expect(markdown).toContain("Upper bound of \\<b\\>pay\\|ments after orders");
  const download = lab.page.waitForEvent("download");
  await lab.press("Report");
  const html = readFileSync(await (await download).path(), "utf8");
  expect(markdown + html).not.toContain("hunter2");

  const reader = await elsewhere();
  await reader.page.setContent(html);
  await expect(reader.page.locator("b, script, link, img")).toHaveCount(0);
  await expect(reader.page.getByRole("cell", { name: "Upper bound of <b>pay|ments after orders" }).first()).toBeVisible();
  expect(await reader.page.locator("figure svg").count()).toBeGreaterThan(2);
  const bound = await lab.page.locator('[data-setting="join1.upper"] ins').innerText();
  await reader.open((await reader.page.getByRole("link").getAttribute("href"))!);
  await expect(reader.value("join1.upper")).toHaveValue(bound);
  await expect(reader.editor).not.toContainText("hunter2");
});

test("a recommendation is out of date once its goals change, and a pinned bound stays", async ({ lab, page }) => {
  await tune(lab, "Choosing the bound");
  await recommend(lab, { Matched: "99" });
  const recommendation = page.getByRole("region", { name: "Recommendation" });
  await rested(lab);
  await expect(lab.metric("projected-bytes")).toHaveText(/B$/);
  await expect(recommendation).toContainText(`was ${await lab.metric("projected-bytes").innerText()}`);
  await page.getByRole("spinbutton", { name: "Matched" }).fill("99.99");
  await expect(recommendation).toContainText("Out of date");
  await expect(recommendation).not.toContainText("meet every goal");
  await expect(lab.button("Apply to SQL")).toBeDisabled();
  await page.getByRole("spinbutton", { name: "Matched" }).fill("99");
  await expect(lab.button("Apply to SQL")).toBeEnabled();

  await page.getByText("Pin settings").click();
  await page.getByRole("checkbox", { name: "Upper bound" }).check();
  await lab.press("Recommend");
  await expect(recommendation).toContainText("No setting meets this goal", { timeout: 120_000 });
});

test("a bare script is asked for its delays, and its state is that of a full TTL", async ({ lab, page }) => {
  await lab.openLinkTo("fixtures/figures/tune-long-ttl.sql");
  await lab.tab("Tune");
  await page.getByRole("combobox", { name: "Sample" }).selectOption({ label: "Quick: 25,000 events" });
  await lab.set("volume.per_day", "20 million");
  await lab.set("volume.period", "11 h");
  // Seven days of orders, and of the 90% that are paid.
  await expect(lab.metric("projected-rows")).toContainText(/^2[67]\d million/, { timeout: 120_000 });
  await expect(lab.button("Recommend")).toBeDisabled();
  await expect(lab.metric("present-lost")).toHaveCount(0);
  await stateDelay(lab, "1 min", "1 h");
  await recommend(lab, { Matched: "99", Correct: "99", "Outage to survive": "6" });
  await expect(page.locator('[data-setting="join1.right-ttl"] ins')).toHaveText("6 h");

  await lab.set("volume.per_day", "");
  await expect(lab.value("volume.per_day")).not.toHaveValue(/^(20,000,000)?$/);
  await expect(page.locator(".notice")).toHaveCount(0);
});
