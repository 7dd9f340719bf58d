import { readFileSync } from "node:fs";

import { expect, joinlab, type Lab, test } from "./lab";

const DIMENSION = "fixtures/harm/ttl-fix-on-dimension.toml";
const SQL = readFileSync("fixtures/presets/first-join.toml", "utf8").split('"""')[1]!;

/** Types at the end of the SQL and clicks the button in one task, before the page or the worker can react to the text. */
async function typeAndClick(lab: Lab, text: string, button: string): Promise<void> {
  await expect(lab.page.locator(button).first()).toBeEnabled();
  await lab.editor.press("ControlOrMeta+End");
  await lab.editor.evaluate(
    (editor, [text, button]) => {
      const clipboardData = new DataTransfer();
      clipboardData.setData("text/plain", text);
      const fix = document.querySelector<HTMLButtonElement>(button)!;
      editor.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
      // The page disables the button as soon as it has drawn the text. A click may be on its way by then.
      fix.disabled = false;
      fix.click();
    },
    [text, button] as const,
  );
  await lab.settled();
}

test("a fix says what it changes, as the command line does, and then does that", async ({ lab, page }) => {
  await lab.openLinkTo(DIMENSION);
  const proof = page.locator(".remark .proof");
  await expect(proof).toHaveAttribute("data-proof", "safe");
  const { advice } = JSON.parse(joinlab("explain", DIMENSION, "--json")) as { advice: { proof: { text: string } }[] };
  expect((await proof.locator("p").allInnerTexts()).join(" ")).toBe(advice[0]!.proof.text);
  await lab.press("Set a TTL of 1 day, and none for users");
  await expect(lab.metric("matched")).toHaveText("6,912");
  await expect(page.locator(".remark")).toHaveCount(0);
});

test("a fix that would lose many rows cannot be pressed", async ({ lab, page }) => {
  await lab.open();
  const skewed = `${readFileSync("fixtures/harm/other-bound-fix.toml", "utf8")}clock_skew = "-1 min"\n`;
  await lab.openFile("skewed.toml", Buffer.from(skewed));
  const proof = page.locator(".remark .proof").first();
  await expect(proof).toContainText(/Not offered: it would lose [\d,]+ of [\d,]+ result rows/);
  await expect(proof.getByRole("button")).toBeDisabled();
});

test("a story's fix does not replace a pasted job that has a typo", async ({ lab, page }) => {
  await lab.open();
  await lab.select(lab.row("orders", 2));
  await expect(page.locator(".story .proof")).toContainText("matches 5 → 6");
  await lab.setSql("SELEC mine");
  await expect(lab.button("Widen the bound to 45 s")).toBeDisabled();
  await expect(page.locator(".story .proof")).toContainText("before your last edit");
  await expect(lab.editor).toHaveText("SELEC mine");
});

for (const [kind, button, prepare] of [
  ["advice", ".remark .fix", (lab: Lab) => lab.preset("Not the join you wrote")],
  ["an error", ".remark .fix", (lab: Lab) => lab.setSql(SQL.replace("o.amount", "o.amont"))],
  ["a story", ".story-fix", (lab: Lab) => lab.select(lab.row("orders", 2))],
] as const) {
  test(`the fix of ${kind} keeps keystrokes that are still in flight`, async ({ lab, page }) => {
    await lab.open();
    await prepare(lab);
    await typeAndClick(lab, " -- mine", button);
    await expect(page.getByText("Your text is kept")).toBeVisible();
    await expect(lab.editor).toContainText("-- mine");
  });
}
