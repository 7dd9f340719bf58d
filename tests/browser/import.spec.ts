import { readFileSync } from "node:fs";

import AxeBuilder from "@axe-core/playwright";
import type { Locator } from "@playwright/test";

import { expect, joinlab, type Lab, test } from "./lab";

const [ORDERS, PAYMENTS] = ["fixtures/samples/orders.csv", "fixtures/samples/payments.csv"];
const DATA = ["--data", `orders=${ORDERS}`, "--data", `payments=${PAYMENTS}`];

function digest(...args: string[]): string {
  return (JSON.parse(joinlab("run", ...args, "--json")) as { digest: string }).digest;
}

function dialog(lab: Lab): Locator {
  return lab.page.getByRole("dialog", { name: "Your data" });
}

function card(lab: Lab, table: string): Locator {
  return dialog(lab).getByRole("region", { name: table, exact: true });
}

async function begin(lab: Lab): Promise<void> {
  await lab.openLinkTo("choosing-the-bound");
  await lab.press("Your data");
}

async function give(lab: Lab, table: string, file: string | Buffer): Promise<void> {
  const name = typeof file === "string" ? `${table}.csv` : "export.txt";
  const input = lab.page.getByLabel(`File for ${table}`, { exact: true });
  await input.setInputFiles(typeof file === "string" ? file : { name, mimeType: "text/plain", buffer: file });
  await expect(card(lab, table)).toContainText(name);
  await lab.settled();
}

async function useSamples(lab: Lab): Promise<void> {
  await give(lab, "orders", ORDERS);
  await give(lab, "payments", PAYMENTS);
  await lab.press("Use this data");
  await expect(dialog(lab)).toBeHidden();
}

test("two files are replayed as on the command line, and outlast a reload and a saved scenario", async ({ lab, elsewhere }) => {
  await begin(lab);
  await useSamples(lab);
  const replayed = await lab.figures();
  expect(replayed.digest).toBe(digest("choosing-the-bound", ...DATA));
  await lab.reload();
  expect(await lab.figures()).toEqual(replayed);

  const download = lab.page.waitForEvent("download");
  await lab.menu("File", "Save the scenario");
  const other = await elsewhere();
  await other.open();
  const chooser = other.page.waitForEvent("filechooser");
  await other.menu("File", "Open a scenario or SQL file…");
  await (await chooser).setFiles(await (await download).path());
  await expect.poll(() => other.figures()).toEqual(replayed);
});

test("a link holds the fit and says so, and holds the rows only when asked", async ({ lab, elsewhere }) => {
  await begin(lab);
  await useSamples(lab);
  const other = await elsewhere();
  await other.open(await lab.share());
  await expect(lab.page.getByText("none of its rows")).toBeVisible();
  await expect(other.page.getByText("Fitted to files that this scenario does not hold")).toBeVisible();
  expect((await other.figures()).digest).toBe(digest("choosing-the-bound", ...DATA, "--fit"));

  await lab.page.getByLabel("Put my files in the link").check();
  await expect(lab.page.getByText("The link holds your files")).toBeVisible();
  const third = await elsewhere();
  await third.open(await lab.page.getByRole("textbox", { name: "Link", exact: true }).inputValue());
  expect(await third.figures()).toEqual(await lab.figures());
});

test("a dropped file is previewed with its warnings, and cancelling changes nothing", async ({ lab }) => {
  await begin(lab);
  const before = await lab.figures();
  await give(lab, "orders", ORDERS);
  const text = readFileSync(PAYMENTS, "utf8").split("\n").slice(0, 40).join("\n").replace("pay_id", "<b>id</b>");
  const dataTransfer = await lab.page.evaluateHandle((text) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([text], "first-rows.csv"));
    return transfer;
  }, text);
  await card(lab, "payments").dispatchEvent("drop", { dataTransfer });
  await expect(card(lab, "payments")).toContainText("first-rows.csv · 39 rows");
  await expect(card(lab, "payments")).toContainText("no column for pay_id");
  await expect(dialog(lab)).toContainText("The files barely overlap");
  await card(lab, "payments").getByRole("combobox", { name: "Column for pay_id" }).selectOption({ label: "<b>id</b>" });
  await expect(card(lab, "payments").getByRole("cell", { name: "900001" })).toBeVisible();
  await dialog(lab).getByText("SQL for a fair export").click();
  await lab.tab("PostgreSQL");
  await expect(dialog(lab).getByRole("textbox", { name: "SQL for a fair export" })).toHaveValue(/MD5\(CONCAT\("order_id"/);
  expect((await new AxeBuilder({ page: lab.page }).include("dialog").analyze()).violations).toEqual([]);
  await lab.page.keyboard.press("Escape");
  await expect(dialog(lab)).toBeHidden();
  expect(await lab.figures()).toEqual(before);
});

test("what is in doubt is asked about, one thing after another", async ({ lab }) => {
  await begin(lab);
  await give(lab, "orders", Buffer.from("\ufefforder_id;amount;下单时间\r\n1;1,250;02/03/2026 10:00\r\n", "utf16le"));
  const problem = card(lab, "orders").getByRole("alert");
  for (const [words, label] of [
    ["not UTF-8 text", "UTF-16"],
    ["needs order_time", "下单时间"],
    ["Line 2: “1,250”", "Comma: 1.234,5"],
    ["Line 2: “02/03/2026 10:00”", "Day first: 31/01"],
  ]) {
    await expect(problem).toContainText(words!);
    await expect(lab.button("Use this data")).toBeDisabled();
    await problem.getByRole("combobox").selectOption({ label });
  }
  await expect(card(lab, "orders").getByRole("row").last()).toContainText(/1\.25.*2026-03-02 10:00:00/);
  await expect(lab.button("Use this data")).toBeEnabled();
});

test("typed percentiles, a fit and undo", async ({ lab }) => {
  await begin(lab);
  const before = await lab.figures();
  await card(lab, "payments").getByRole("textbox").fill("40% within 5 min, p99 = 1 h");
  await lab.press("Use this data");
  expect((await lab.figures()).digest).toBe(digest("choosing-the-bound", "--delay", "payments=p40=5min,p99=1h"));
  await lab.press("Undo");
  expect(await lab.figures()).toEqual(before);

  await lab.press("Your data");
  await give(lab, "orders", ORDERS);
  await give(lab, "payments", PAYMENTS);
  await lab.page.getByLabel("Fit the generator").check();
  await lab.press("Use this data");
  expect((await lab.figures()).digest).toBe(digest("choosing-the-bound", ...DATA, "--fit"));
  await expect(lab.page.locator('[data-slider="tables.payments.share"]')).toBeAttached();
});

test("two CSV files become applied SQL", async ({ lab }) => {
  await lab.openLinkTo("choosing-the-bound");
  await lab.tab("Tune");
  await lab.press("Your data");
  await useSamples(lab);
  await lab.page.getByRole("spinbutton", { name: "Matched" }).fill("97");
  await lab.press("Recommend");
  await expect(lab.page.getByRole("region", { name: "Recommendation" })).toContainText("too recent to judge");
  await lab.press("Apply to SQL");

  const tuned = joinlab("tune", "choosing-the-bound", ...DATA, "--target", "97", "--json");
  const minutes = (JSON.parse(tuned) as { changes: { to: number }[] }).changes[0]!.to / 60_000;
  expect(minutes).toBeGreaterThan(5);
  await expect(lab.value("join1.upper")).toHaveValue(`${minutes} min`);
  await lab.tab("Play");
  await expect(lab.metric("matched")).toContainText(String(paidWithin(minutes)));
});

/** Counted from the files themselves. */
function paidWithin(minutes: number): number {
  const rows = (path: string) => readFileSync(path, "utf8").trim().split("\n").slice(1).map((line) => line.split(","));
  const time = (row: string[]) => Date.parse(`${row[3]!.replace(" ", "T")}Z`);
  const placed = new Map(rows(ORDERS).map((row) => [row[0], time(row)]));
  return rows(PAYMENTS).filter((row) => time(row) - placed.get(row[1])! <= minutes * 60_000).length;
}

test("cancelling while a file is being read gives the work back at once", async ({ lab, page }) => {
  await begin(lab);
  const before = await lab.figures();
  // A file that takes for ever.
  await page.workers()[0]!.evaluate(() => void (onmessage = () => { for (;;); }));
  await page.getByLabel("File for orders", { exact: true }).setInputFiles(ORDERS);
  await expect(dialog(lab)).toHaveAttribute("aria-busy", "true");
  const restarted = page.waitForEvent("worker", { timeout: 30_000 });
  await lab.press("Cancel");
  await restarted;
  expect(await lab.figures()).toEqual(before);
  await lab.press("Your data");
  await useSamples(lab);
});
