// The fixture of every browser test: the built site under a sub-path, and a page that may log no error.

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";

import { test as base, expect, type Locator, type Page } from "@playwright/test";

import { serve } from "./server";

export { expect };

export const JOINLAB = process.env.JOINLAB_BIN ?? "target/debug/joinlab";

/** Runs the command line, as built from the same source. */
export function joinlab(...args: string[]): string {
  return execFileSync(JOINLAB, args, { encoding: "utf8" }).trim();
}

export class Lab {
  constructor(
    readonly page: Page,
    readonly site: string,
  ) {}

  async open(url = this.site): Promise<void> {
    await this.page.goto(url);
    await this.settled();
  }

  /** Opens the command line's link to a preset or a file. */
  async openLinkTo(input: string): Promise<void> {
    await this.open(joinlab("link", input, "--base", this.site));
  }

  async reload(): Promise<void> {
    await this.page.reload();
    await this.settled();
  }

  /** Waits until the page shows the result of all that was done. */
  async settled(): Promise<void> {
    await expect(this.page.locator(".app")).toHaveAttribute("data-busy", "false");
  }

  button(name: string): Locator {
    return this.page.getByRole("button", { name, exact: true });
  }

  async press(name: string): Promise<void> {
    await this.button(name).click();
    await this.settled();
  }

  async tab(name: string): Promise<void> {
    await this.page.getByRole("tab", { name, exact: true }).click();
    await this.settled();
  }

  async menu(name: string, item: string): Promise<void> {
    await this.page.locator(".menu > summary", { hasText: name }).click();
    await this.press(item);
  }

  async openFile(name: string, buffer: Buffer): Promise<void> {
    const [chooser] = await Promise.all([this.page.waitForEvent("filechooser"), this.menu("File", "Open a scenario or SQL file…")]);
    await chooser.setFiles({ name, mimeType: "text/plain", buffer });
  }

  /** The text of the file that `action` saves. */
  async saved(action: () => Promise<void>): Promise<string> {
    const [download] = await Promise.all([this.page.waitForEvent("download"), action()]);
    return readFileSync(await download.path(), "utf8");
  }

  async preset(title: string): Promise<void> {
    await this.page.getByRole("combobox", { name: "Scenario", exact: true }).selectOption({ label: title });
    await this.settled();
  }

  /** Opens a scenario of a little over 100,000 rows. */
  async manyRows(): Promise<void> {
    await this.preset("Choosing the bound");
    await this.set("duration", "1 h");
    await this.set("rate", "16");
  }

  get editor(): Locator {
    return this.page.getByRole("textbox", { name: "Flink SQL" });
  }

  async setSql(sql: string): Promise<void> {
    await this.editor.click();
    await this.page.keyboard.press("ControlOrMeta+a");
    await this.page.keyboard.insertText(sql);
    await this.settled();
  }

  slider(id: string): Locator {
    return this.page.locator(`[data-slider="${id}"]`).getByRole("slider");
  }

  value(id: string): Locator {
    return this.page.locator(`[data-slider="${id}"]`).getByRole("textbox");
  }

  async unfold(slider: string): Promise<void> {
    const folded = this.page.locator(`details:not([open]):has([data-slider="${slider}"]) > summary`);
    if (await folded.count()) await folded.click();
  }

  /** Types a slider's value. */
  async set(id: string, value: string): Promise<void> {
    await this.unfold(id);
    await this.value(id).fill(value);
    await this.value(id).press("Enter");
    await this.value(id).blur();
    await this.settled();
  }

  /** Drags a range input with the mouse, from where it is to this share of its length. */
  async slide(slider: Locator, to: number): Promise<void> {
    const from = await slider.evaluate((input: HTMLInputElement) => input.valueAsNumber / Number(input.max));
    const box = (await slider.boundingBox())!;
    const at = (share: number) => ({ x: box.x + 8 + share * (box.width - 16), y: box.y + box.height / 2 });
    await this.drag(at(from), at(to));
  }

  async drag(from: { x: number; y: number }, to: { x: number; y: number }): Promise<void> {
    await this.page.mouse.move(from.x, from.y);
    await this.page.mouse.down();
    await this.page.mouse.move(to.x, to.y, { steps: 5 });
    await this.page.mouse.up();
    await this.settled();
  }

  /** The mark of a row in the picture. */
  row(table: string, key: number): Locator {
    return this.page.getByRole("listbox", { name: "Rows" }).getByRole("option", { name: `${table} ${key}:` });
  }

  async centre(row: Locator): Promise<{ x: number; y: number }> {
    const box = (await row.locator(".halo").boundingBox())!;
    return { x: box.x + box.width / 2, y: box.y + box.height / 2 };
  }

  async select(row: Locator): Promise<void> {
    await row.locator(".halo").click({ force: true });
    await this.settled();
  }

  metric(name: string): Locator {
    return this.page.locator(`[data-metric="${name}"]`);
  }

  async number(metric: string): Promise<number> {
    return parseFloat((await this.metric(metric).innerText()).replaceAll(",", ""));
  }

  /** Every headline figure, and the digest of the output. */
  figures(): Promise<Record<string, string>> {
    return this.page.locator(".transport").evaluate((panel: HTMLElement) => {
      const figures = [...panel.querySelectorAll<HTMLElement>("[data-metric]")];
      const entries = figures.map((figure): [string, string] => [figure.dataset.metric!, figure.innerText]);
      return { ...Object.fromEntries(entries), digest: panel.dataset.digest! };
    });
  }

  async share(): Promise<string> {
    await this.press("Share");
    return this.page.getByRole("textbox", { name: "Link", exact: true }).inputValue();
  }
}

export const test = base.extend<{ lab: Lab; errors: string[]; elsewhere: () => Promise<Lab> }, { site: string }>({
  site: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
    async ({}, use) => {
      const server = await serve("dist");
      await use(server.site);
      server.close();
    },
    { scope: "worker" },
  ],

  /** A breach of the Content-Security-Policy is one too. A test that expects errors empties the list. */
  errors: async ({ page, site }, use) => {
    const errors: string[] = [];
    page.on("pageerror", (error) => errors.push(error.message));
    page.on("console", (message) => void (message.type() === "error" && errors.push(message.text())));
    page.on("request", (request) => void (request.url().includes(new URL(site).origin) || errors.push(request.url())));
    await use(errors);
    expect(errors).toEqual([]);
  },

  lab: async ({ page, site, errors }, use) => {
    void errors;
    await use(new Lab(page, site));
  },

  /** A colleague's browser, which shares nothing with the first. */
  elsewhere: async ({ browser, site }, use) => {
    const context = await browser.newContext();
    await use(async () => new Lab(await context.newPage(), site));
    await context.close();
  },
});
