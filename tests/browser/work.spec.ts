// No work is lost: not to a button, a change of schema, a reload, another tab, or storage that fails.

import { readFileSync } from "node:fs";

import { AxeBuilder } from "@axe-core/playwright";

import { expect, Lab, test } from "./lab";

const SQL = readFileSync("fixtures/presets/first-join.toml", "utf8").split('"""')[1]!;
const OTHER_JOB = `CREATE TABLE clicks (page STRING, n INT) WITH ('connector' = 'kafka', 'format' = 'json');
CREATE TABLE ads (page STRING, bid DOUBLE) WITH ('connector' = 'kafka', 'format' = 'json');
SELECT n, bid FROM clicks c JOIN ads a ON c.page = a.page`;
const CHALLENGE = "?lesson=first-join&page=7";

async function editRows(lab: Lab): Promise<Record<string, string>> {
  await lab.open();
  await lab.press("Add a row to orders");
  await expect(lab.metric("events")).toHaveText("16 of 16 events");
  return lab.figures();
}

async function restore(lab: Lab, reason: string): Promise<void> {
  await lab.page.locator(".menu > summary", { hasText: "File" }).click();
  await lab.page.getByRole("group", { name: "Earlier work" }).getByRole("button", { name: reason }).first().click();
  await lab.settled();
}

async function stallWorker(lab: Lab): Promise<void> {
  await lab.page.workers()[0]!.evaluate("void setTimeout(() => { const until = Date.now() + 3000; while (Date.now() < until); })");
}

async function results(lab: Lab): Promise<string> {
  await lab.open(`${lab.site}?learn`);
  return lab.page.getByRole("textbox", { name: "Your results" }).inputValue();
}

test("edited rows outlast a table that is renamed key by key, with a reload half-way", async ({ lab, page }) => {
  const figures = await editRows(lab);
  const inQuery = SQL.indexOf(" o\nLEFT JOIN");
  for (const [start, key, steps] of [
    ["Home", "ArrowRight", "CREATE TABLE orders".length],
    ["End", "ArrowLeft", SQL.length - inQuery],
  ] as const) {
    await lab.editor.press(`ControlOrMeta+${start}`);
    for (let step = 0; step < steps; step++) await page.keyboard.press(key);
    await page.keyboard.type("_v2", { delay: 300 });
    await lab.settled();
    await lab.reload();
  }
  await expect(lab.row("orders_v2", 1)).toBeVisible();
  expect(await lab.figures()).toEqual(figures);

  await lab.setSql(SQL.replace("amount DECIMAL", "note STRING, shop INT, city STRING, amount DECIMAL"));
  await expect(lab.metric("events")).toHaveText("16 of 16 events");
  await expect(page.locator(".notice")).toHaveCount(0);
});

test("another job says what it sets aside, and a reload keeps the ways back", async ({ lab, page }) => {
  const figures = await editRows(lab);
  await lab.setSql(OTHER_JOB);
  await expect(page.locator(".notice")).toContainText("leaves out 16 listed rows");
  await page.locator(".menu > summary", { hasText: "File" }).click();
  const { violations } = await new AxeBuilder({ page }).include(".notice").include("header").options({ preload: false }).analyze();
  expect(violations).toEqual([]);
  await lab.press("Go back to it");
  expect(await lab.figures()).toEqual(figures);
  await expect(page.locator(".notice")).toHaveCount(0);

  await lab.press("Undo");
  await expect(lab.editor).toContainText("clicks");
  await lab.reload();
  await lab.press("Undo");
  expect(await lab.figures()).toEqual(figures);

  await lab.preset("Retractions");
  await lab.reload();
  await restore(lab, "Before something else was opened");
  expect(await lab.figures()).toEqual(figures);
});

test("keys that are typed while the worker is busy outlast its replies", async ({ lab, page }) => {
  await editRows(lab);
  await stallWorker(lab);
  await page.getByRole("combobox", { name: "Scenario", exact: true }).selectOption({ label: "The stale profile" });
  await lab.editor.press("ControlOrMeta+End");
  await page.keyboard.type("-- still mine");
  await lab.slider("join1.upper").press("ArrowRight");
  await lab.settled();
  await expect(lab.editor).toContainText(/'45' SECOND;\s*-- still mine/);
  await expect(lab.metric("events")).toHaveText("16 of 16 events");
});

test("Tune's Apply leaves what was typed a moment before", async ({ lab, page }) => {
  await lab.openLinkTo("choosing-the-bound");
  await lab.tab("Tune");
  await page.getByRole("combobox", { name: "Sample" }).selectOption({ index: 0 });
  await lab.button("Recommend").click();
  await expect(lab.button("Apply to SQL")).toBeEnabled();
  const bound = await lab.value("join1.upper").inputValue();
  await lab.editor.press("ControlOrMeta+End");
  // While the worker is busy, no reply can take the button away before it is pressed.
  await stallWorker(lab);
  await page.keyboard.insertText("-- before Apply");
  await lab.press("Apply to SQL");
  await expect(lab.editor).toContainText("-- before Apply");
  await expect(page.locator(".notice")).toContainText("has changed");
  await expect(lab.value("join1.upper")).toHaveValue(bound);
});

test("the last keys of a long burst outlast a reload, and a visit to Learn", async ({ lab, page }) => {
  await lab.open();
  await lab.editor.press("ControlOrMeta+End");
  const typed = `-- ${"many quick keys ".repeat(4)}and the last`;
  await page.keyboard.type(typed);
  await lab.settled();
  await lab.reload();
  await expect(lab.editor).toContainText(typed);

  await lab.editor.press("ControlOrMeta+End");
  await page.keyboard.type(typed);
  await lab.tab("Learn");
  await page.goBack();
  await lab.reload();
  await expect(lab.editor).toContainText(typed + typed);
});

test("Add at… adds", async ({ lab, page }) => {
  await lab.openLinkTo("crash-and-restore");
  for (const label of ["A crash", "An outage of one partition of orders", "An outage of one partition of orders"]) {
    await page.getByRole("combobox", { name: "Add an incident" }).selectOption({ label });
    await lab.settled();
  }
  await expect(page.getByRole("img", { name: /a TaskManager crashed/ })).toHaveCount(2);
  await expect(page.getByRole("img", { name: /partition 0 of orders is down/ })).toHaveCount(2);
  await lab.unfold("cluster.crash2");
  await lab.slider("cluster.crash2").press("Home");
  await expect(page.getByRole("img", { name: /a TaskManager crashed/ })).toHaveCount(1);
  await expect(lab.value("cluster.crash")).toHaveValue("19 min");
});

test("Ctrl+Z in a text field undoes the typing there", async ({ lab, page }) => {
  await lab.open();
  await lab.set("join1.upper", "50 s");
  for (const [mode, field] of [
    ["Play", page.getByRole("searchbox")],
    ["Play", lab.value("join1.lower")],
    ["Tune", page.getByRole("spinbutton", { name: "Matched" })],
  ] as const) {
    await lab.tab(mode);
    const before = await field.inputValue();
    await field.press("End");
    await page.keyboard.type("7");
    await lab.settled();
    await expect(field).toHaveValue(`${before}7`);
    await page.keyboard.press("ControlOrMeta+z");
    await expect(field).toHaveValue(before);
    await lab.settled();
    await expect(lab.value("join1.upper")).toHaveValue("50 s");
  }
});

test("the file input is in the document while a file is picked", async ({ lab, page }) => {
  await lab.open();
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), lab.menu("File", "Open a scenario or SQL file…")]);
  expect(await chooser.element().evaluate((input) => input.isConnected)).toBe(true);
  await chooser.setFiles({ name: "job.sql", mimeType: "text/plain", buffer: Buffer.from(OTHER_JOB) });
  await expect(lab.editor).toContainText("clicks");
  await expect(page.locator("input[type=file]")).toHaveCount(0);
});

test("the link to a lesson from a file holds its solution", async ({ lab, page, elsewhere }) => {
  await lab.open();
  await lab.openFile("own.toml", readFileSync("fixtures/frozen-lessons/v1.toml"));
  await page.locator(".lesson .dots button").nth(2).click();
  await lab.settled();
  await lab.set("join1.upper", "10 min");
  const colleague = await elsewhere();
  await colleague.open(await lab.share());
  await expect(colleague.page.locator(".lesson")).toContainText(/Abandoned carts.*Solved\./s);
  await expect(colleague.value("join1.upper")).toHaveValue("10 min");
  await colleague.press("Reset this page's job");
  await expect(colleague.value("join1.upper")).toHaveValue("2 min");
});

test("a lesson from a file keeps its comments in this tab, also after a reload", async ({ lab, elsewhere }) => {
  await lab.open();
  const lesson = readFileSync("fixtures/frozen-lessons/v1.toml", "utf8").replace("SELECT", "-- for our team\nSELECT");
  await lab.openFile("own.toml", Buffer.from(lesson));
  await expect(lab.editor).toContainText("-- for our team");
  await lab.reload();
  await lab.press("Reset this page's job");
  await expect(lab.editor).toContainText("-- for our team");
  const colleague = await elsewhere();
  await colleague.open(lab.page.url());
  await expect(colleague.editor).toContainText("checkouts");
  await expect(colleague.editor).not.toContainText("for our team");
});

function blockStorage(): void {
  Object.defineProperty(window, "localStorage", {
    get() {
      throw new DOMException("Access is denied", "SecurityError");
    },
  });
}

function fillStorage(): void {
  Storage.prototype.setItem = () => {
    throw new DOMException("The quota is used up", "QuotaExceededError");
  };
}

for (const [state, cause] of [
  ["works", () => {}],
  ["is blocked", blockStorage],
  ["is full", fillStorage],
] as const) {
  test(`an attempt outlasts paging and a reload, and clearing can be undone, where storage ${state}`, async ({ lab, page }) => {
    await page.addInitScript(cause);
    await lab.open(lab.site + CHALLENGE);
    await lab.set("join1.upper", "80 s");
    await lab.press("Back");
    await lab.reload();
    await lab.press("To the challenge");
    await expect(lab.value("join1.upper")).toHaveValue("1 min 20 s");

    await lab.tab("Learn");
    const summary = page.getByRole("textbox", { name: "Your results" });
    await expect(summary).toHaveValue(/Solved/);
    await lab.press("Clear results");
    await expect(summary).toHaveCount(0);
    await lab.reload();
    await lab.press("Undo clearing");
    await expect(summary).toHaveValue(/Solved/);
    await expect(lab.button("Undo clearing")).toHaveCount(0);
  });
}

test("two tabs share results and attempts, and neither brings back what the other cleared", async ({ lab, page, context }) => {
  const other = new Lab(await context.newPage(), lab.site);
  await other.open(`${lab.site}?lesson=first-join`);
  await lab.open(lab.site + CHALLENGE);
  await lab.set("join1.upper", "80 s");
  await other.page.locator(".lesson .dots button").nth(6).click();
  await expect(other.value("join1.upper")).toHaveValue("1 min 20 s");
  await other.press("Back");

  expect(await results(lab)).toContain("1 of");
  await lab.press("Clear results");
  await other.press("Back");
  expect(await results(lab)).toContain("0 of");
  await lab.press("Delete them for good");
  expect(await page.evaluate(() => Object.keys(localStorage))).toEqual(["joinlab.progress.1.first-join"]);
});

test("a browser that will not keep the work says so", async ({ lab, page }) => {
  await lab.open();
  await page.evaluate(() => {
    const replace = history.replaceState.bind(history);
    history.replaceState = (entry, unused, url) => {
      if (entry) throw new DOMException("Too large", "DataCloneError");
      replace(entry, unused, url);
    };
  });
  await lab.set("join1.upper", "50 s");
  await expect(page.locator(".notice")).toContainText("will not keep your work");
});

test("what version 1 stored in the browser opens whole", async ({ lab, page }) => {
  await lab.open();
  await page.evaluate(
    ([stored, site]) => {
      const { entry, local } = JSON.parse(stored) as { entry: { fragment: string }; local: Record<string, string> };
      Object.assign(localStorage, local);
      history.replaceState(entry, "", `${site}#${entry.fragment}`);
    },
    [readFileSync("fixtures/frozen-storage/v1.json", "utf8"), lab.site] as const,
  );
  await lab.reload();
  await expect(lab.metric("events")).toHaveText("16 of 16 events");
  await expect(lab.editor).toContainText(/'80' SECOND;\s*-- typed last/);
  expect(await results(lab)).toContain("A stream is not a table: Solved with a hint");
});
