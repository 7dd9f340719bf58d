// What leaves the page holds no secret. Every secret here has "S3c" in it.

import { readFileSync } from "node:fs";
import { inflateSync } from "node:zlib";

import { expect, type Lab, test } from "./lab";

const TABLE = "CREATE TABLE t (id BIGINT) WITH ('connector' = 'kafka', 'format' = 'json'";

/** The scenario in a link, read without any of JoinLab's code. */
function unpack(link: string): { sql: string } {
  const packed = /#v1\.([\w-]+)z/.exec(link)![1]!;
  return JSON.parse(inflateSync(Buffer.from(packed, "base64url")).toString()) as { sql: string };
}

const shownSql = (lab: Lab) => lab.page.getByRole("region", { name: "The SQL that the recipient gets" });

test("a deployed job gives the same figures from its link, which holds none of its secrets", async ({ lab, page, elsewhere }) => {
  const job = readFileSync("fixtures/harm/order-wide-with-secrets.toml");
  expect(job.toString().match(/S3c\d/g)!.length).toBeGreaterThan(8);
  await lab.open();
  await lab.openFile("order-wide.toml", job);
  await expect(lab.editor).toContainText("S3c09");
  await lab.settled();
  const link = await lab.share();
  const embed = await page.getByRole("dialog").getByRole("textbox").last().inputValue();
  expect(embed).toContain("<iframe");
  await expect(page).toHaveURL(link);
  expect(JSON.stringify([unpack(link), unpack(embed)])).not.toMatch(/S3c|db\.example/);
  expect(await shownSql(lab).textContent()).toBe(unpack(link).sql);

  const colleague = await elsewhere();
  await colleague.open(link);
  expect(await lab.number("matched")).toBeGreaterThan(1000);
  expect(await colleague.figures()).toEqual(await lab.figures());
});

test("a mistyped password stays out of the link and the address bar", async ({ lab, page }) => {
  await lab.open();
  for (const option of ["'password' 'S3c'", "'pasword' = 'S3c'", "'password' = 'S3c"]) {
    await lab.setSql(`${TABLE},\n${option});\nSELECT id FROM t`);
    await expect.poll(() => unpack(page.url()).sql).toMatch(/\*{6}[^]*SELECT id FROM t/);
    const link = await lab.share();
    await expect(page).toHaveURL(link);
    expect(unpack(link).sql).not.toContain("S3c");
    await lab.press("Close");
  }
});

test("comments go only when they are included, and a later one does not follow them", async ({ lab, page, elsewhere }) => {
  const sql = `-- Why we wait an hour\n${TABLE});\nSELECT id FROM t`;
  await lab.open();
  await lab.setSql(sql);
  expect(unpack(await lab.share()).sql).not.toContain("Why");
  const include = page.getByRole("checkbox", { name: "Include my comments" });
  await include.check();
  await expect(shownSql(lab)).toContainText("-- Why we wait an hour");
  const link = await page.getByRole("textbox", { name: "Link", exact: true }).inputValue();
  expect(unpack(link).sql).toBe(sql);

  await lab.press("Close");
  await lab.setSql(`${sql} -- S3c`);
  expect(unpack(await lab.share()).sql).toBe(sql);
  await expect(include).not.toBeChecked();

  const colleague = await elsewhere();
  await colleague.open(link);
  expect(unpack(await colleague.share()).sql).toBe(sql);
});
