import { expect, test } from "./lab";

test("the licences of crates and npm packages are a click away, and no part of the first load", async ({ lab, page }) => {
  const requested: string[] = [];
  page.context().on("request", (request) => requested.push(request.url()));
  await lab.open();
  expect(requested.filter((url) => url.includes("third-party"))).toEqual([]);

  await page.locator(".menu > summary", { hasText: "File" }).click();
  const [notices] = await Promise.all([page.waitForEvent("popup"), page.getByRole("link", { name: "Third-party licences" }).click()]);
  await notices.waitForLoadState();
  const text = await notices.locator("body").innerText();
  for (const name of ["yew", "jiff", "talc", "@codemirror/view", "@lezer/lr"]) expect(text).toContain(`\n${name} `);
  expect(text).toContain("Permission is hereby granted");
  // The command line's crates and the tools are not in the site.
  for (const name of ["clap", "esbuild"]) expect(text).not.toContain(`\n${name} `);
});
