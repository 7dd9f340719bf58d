import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";

import { expect, JOINLAB, test } from "./lab";

const WIDE = readFileSync("fixtures/flink/2.3/wide-lookups-then-interval/job.sql", "utf8");

test("paste SQL, play, drag the bound, and get the same figures from the link", async ({ lab, elsewhere }) => {
  await lab.open();
  await lab.setSql(WIDE);
  await expect(lab.page.locator(".join strong")).toHaveText(["Lookup join", "Lookup join", "Interval join"]);
  const whole = await lab.figures();

  await lab.button("Play").click();
  await expect(lab.metric("events")).not.toHaveText(whole.events!);
  await expect(lab.button("Pause")).toBeVisible();
  await expect(lab.button("Play")).toBeVisible();
  await lab.settled();
  expect(await lab.figures()).toEqual(whole);

  await lab.slide(lab.page.getByRole("slider", { name: "Moment" }), 0.4);
  const before = await lab.figures();
  await lab.slide(lab.page.getByRole("slider", { name: "Upper bound of payments after orders" }), 0.5);
  await expect(lab.editor).toContainText(/o\.order_time \+ INTERVAL '\d+' MINUTE/);
  const after = await lab.figures();
  const number = (text?: string) => parseFloat(text!.replace(",", ""));
  expect(number(after["match-rate"])).toBeGreaterThan(number(before["match-rate"]));
  expect(number(after.state)).toBeGreaterThan(number(before.state));

  const link = await lab.share();
  await expect(lab.page).toHaveURL(link);
  const colleague = await elsewhere();
  await colleague.open(link);
  expect(await colleague.figures()).toEqual(after);
});

for (const preset of readdirSync("fixtures/presets").map((file) => file.replace(".toml", ""))) {
  test(`${preset} gives the same output natively and in WebAssembly`, async ({ lab }) => {
    // A preset whose job fails makes the command exit 1, after it has printed the figures so far.
    const { stdout } = spawnSync(JOINLAB, ["run", preset, "--json"], { encoding: "utf8" });
    const native = JSON.parse(stdout) as { digest: string };
    await lab.openLinkTo(preset);
    await expect(lab.page.locator(".transport")).toHaveAttribute("data-digest", native.digest);
  });
}

test("Share warns of a link that is too long for chat tools", async ({ lab, page }) => {
  await lab.open();
  await lab.share();
  await expect(page.getByRole("dialog")).not.toContainText("chat tools");
  await lab.press("Close");
  const noise = Array.from({ length: 100 }, (_, line) => `RESET '${createHash("sha256").update(`${line}`).digest("hex")}';`);
  await lab.setSql(`${noise.join("\n")}\n${WIDE}`);
  const { length } = await lab.share();
  await expect(page.getByRole("dialog")).toContainText(`${length.toLocaleString("en")} characters, and some chat tools`);
});

test("a link keeps the moment, the view and the selected row", async ({ lab, elsewhere }) => {
  await lab.open();
  await lab.press("Step back");
  await lab.press("Step back");
  await lab.select(lab.row("orders", 3));
  await lab.press("Zoom in");
  await lab.tab("Event time and arrival");
  await lab.tab("Changelog");

  const colleague = await elsewhere();
  await colleague.open(await lab.share());
  expect(await colleague.figures()).toEqual(await lab.figures());
  await expect(colleague.metric("events")).toHaveText("14 of 15 events");
  await expect(colleague.page.locator("main").getByRole("tab", { selected: true })).toHaveText(["Event time and arrival", "Changelog"]);
  await expect(colleague.row("orders", 3)).toHaveAttribute("aria-selected", "true");
  await expect(colleague.row("orders", 8)).toHaveCount(0);
});

test("secrets stay out of the link, and Share says so", async ({ lab, elsewhere }) => {
  await lab.open();
  await lab.setSql(WIDE.replace("'table-name' = 'products'", "'table-name' = 'products', 'password' = 'hunter2'"));
  const link = await lab.share();
  await expect(lab.page.getByRole("dialog")).toContainText("secrets in the SQL were left out");
  await expect(lab.page.getByRole("dialog")).toContainText("works only on your machine");

  const colleague = await elsewhere();
  await colleague.open(link);
  await expect(colleague.editor).toContainText("'password' = '******'");
  await lab.reload();
  await expect(lab.editor).toContainText("hunter2");
});

test("a damaged or newer link says so, and leaves the work alone", async ({ lab }) => {
  await lab.open();
  await lab.set("join1.upper", "50 s");
  const [link, figures] = [lab.page.url(), await lab.figures()];
  for (const [bad, message] of [
    [link.slice(0, -20), "damaged"],
    [link.replace("#v1.", "#v99."), "newer JoinLab"],
  ] as const) {
    await lab.open(bad);
    await expect(lab.page.locator(".notice")).toContainText(message);
    await expect(lab.page).toHaveURL(link);
    expect(await lab.figures()).toEqual(figures);
  }
});

test("a scenario is saved as TOML and opened again", async ({ lab, page }) => {
  await lab.open();
  await lab.set("join1.upper", "50 s");
  const figures = await lab.figures();
  const [download] = await Promise.all([page.waitForEvent("download"), lab.menu("File", "Save the scenario")]);
  const toml = readFileSync(await download.path());
  expect(toml.toString()).toContain("INTERVAL '50' SECOND");

  await lab.preset("Retractions");
  const open = (buffer: Buffer) => lab.openFile(download.suggestedFilename(), buffer);
  await open(Buffer.from("version = "));
  await expect(page.locator(".notice")).toContainText("not a valid scenario file");
  await open(toml);
  await expect.poll(() => lab.figures()).toEqual(figures);
});
