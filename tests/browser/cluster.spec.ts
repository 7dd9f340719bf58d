// Each effect of the cluster: its preset shows the trouble, and a control changes it.

import { expect, type Lab, test } from "./lab";

const chart = (lab: Lab, title: string) => lab.page.locator(".charts figure", { hasText: title });

async function choose(lab: Lab, id: string, label: string): Promise<void> {
  await lab.unfold(id);
  await lab.page.locator(`[data-slider="${id}"] select`).selectOption({ label });
  await lab.settled();
}

async function addIncident(lab: Lab, label: string): Promise<void> {
  await lab.page.getByRole("combobox", { name: "Add an incident" }).selectOption({ label });
  await lab.settled();
}

test("synchronous lookups saturate, asynchronous ones do not, and a link carries the change", async ({ lab, elsewhere }) => {
  await lab.openLinkTo("slow-database");
  await expect(lab.metric("diagnosis")).toContainText("waits 5 ms for each query, and so passes 200 rows a second");
  await expect(lab.page.locator(".diagnosis .modelled")).toBeVisible();
  await choose(lab, "cluster.sql.join1.async", "Asynchronous, ordered");
  await expect(lab.editor).toContainText("LOOKUP('table'='u', 'async'='true'");
  await expect(lab.metric("diagnosis")).toContainText("No bottleneck");
  await expect(lab.metric("chain0-caveat")).toContainText("JDBC connector is synchronous");
  await expect(chart(lab, "Requests in flight (modelled)")).toBeVisible();
  const colleague = await elsewhere();
  await colleague.open(await lab.share());
  expect(await colleague.figures()).toEqual(await lab.figures());
});

test("a second-level cache spares an overloaded database", async ({ lab }) => {
  await lab.openLinkTo("overloaded-database");
  await expect(lab.metric("diagnosis")).toContainText("dim_users is overloaded");
  const lag = await lab.metric("lag").innerText();
  await lab.set("cluster.databases.dim_users.second_level_rows", "5000");
  await expect(lab.metric("chain0-caveat")).toContainText("second-level hits");
  await expect(lab.metric("lag")).not.toHaveText(lag);
});

test("more retries ride out an outage of the database", async ({ lab }) => {
  await lab.openLinkTo("database-outage");
  await expect(lab.metric("diagnosis")).toContainText("a query to dim_users failed 4 times in a row");
  await lab.set("cluster.sql.dim_users.max_retries", "12");
  await expect(lab.metric("diagnosis")).toContainText("lookups wait to try again");
  await expect(lab.metric("repeated")).toHaveCount(0);
});

test("without retries on a miss, new users are not found", async ({ lab }) => {
  await lab.openLinkTo("retry-on-miss");
  await expect(lab.metric("match-rate")).toHaveText("100%");
  await lab.set("cluster.sql.join1.retries", "0");
  await expect(lab.editor).not.toContainText("lookup_miss");
  expect(await lab.number("match-rate")).toBeLessThan(100);
});

test("a full cache that reloads more often is less stale", async ({ lab }) => {
  await lab.openLinkTo("full-cache");
  const stale = await lab.number("lost");
  await lab.set("cluster.sql.dim_users.full_cache", "30 s");
  expect(await lab.number("lost")).toBeLessThan(stale / 4);
});

test("a hot key shows in one subtask, and Compare tries the remedies", async ({ lab }) => {
  await lab.openLinkTo("hot-key");
  await expect(lab.metric("diagnosis")).toContainText("A hot key is the bottleneck: key 1 has 30");
  await expect(lab.page.getByRole("img", { name: /^Subtask \d: (100|9\d\S*)% busy/ })).toHaveCount(1);
  await lab.tab("Compare");
  await lab.page.getByRole("combobox", { name: "Another setting" }).selectOption({ label: "Broadcast sellers" });
  await lab.settled();
  await expect(lab.metric("differing-B")).toHaveText("0");
  await expect(lab.metric("lag-A")).toContainText("min");
  await expect(lab.metric("lag-B")).not.toContainText("min");
  await lab.tab("Play");
  await lab.set("cluster.joins.join1.salts", "8");
  await expect(lab.metric("chain2-caveat")).toContainText("needs a rewrite");
  await expect(lab.metric("diagnosis")).not.toContainText("hot key");
});

test("another key is an edit of the SQL", async ({ lab }) => {
  await lab.openLinkTo("finer-key");
  await expect(lab.metric("diagnosis")).toContainText("hot key");
  await choose(lab, "cluster.sql.join1.key", "order_id");
  await expect(lab.editor).toContainText("AND o.order_id = p.order_id");
  await expect(lab.metric("diagnosis")).toContainText("No bottleneck");
});

test("backpressure reaches the sources, and the diagnosis leads to its worst moment", async ({ lab }) => {
  await lab.openLinkTo("backpressure");
  await expect(chart(lab, "Backpressure (modelled)")).toBeVisible();
  await lab.press("Go there");
  await expect(lab.metric("diagnosis")).toHaveText(/^IntervalJoin → Sink is the bottleneck/);
  await expect(lab.metric("chain0-lag")).toContainText("unread");
  await lab.set("cluster.sql.parallelism", "16");
  await expect(lab.metric("diagnosis")).toContainText("No bottleneck");
});

test("expired state fills the heap, and RocksDB has room for it", async ({ lab }) => {
  await lab.openLinkTo("out-of-heap");
  await expect(lab.page.locator(".banner")).toContainText("outgrew its heap");
  await expect(chart(lab, "State memory")).toContainText("Expired, not yet reclaimed");
  await choose(lab, "cluster.sql.backend", "RocksDB");
  await expect(lab.page.locator(".banner")).toHaveCount(0);
});

test("a mini-batch folds retractions", async ({ lab }) => {
  await lab.openLinkTo("mini-batch");
  const folded = await lab.number("retractions");
  await lab.set("cluster.sql.mini_batch", "0");
  expect(await lab.number("retractions")).toBeGreaterThan(2 * folded);
});

test("an idle timeout loses the rows that a stalled watermark would have waited for", async ({ lab }) => {
  await lab.openLinkTo("idle-partition");
  expect(await lab.number("lost")).toBeGreaterThan(100);
  await lab.set("idle-timeout", "1 h");
  await expect(lab.metric("lost")).toHaveText("0");
  await expect(lab.metric("diagnosis")).toContainText("Partition 3 of payments holds the watermark");
});

test("alignment pauses the partitions that are ahead", async ({ lab }) => {
  await lab.openLinkTo("watermark-alignment");
  await expect(lab.metric("diagnosis")).toContainText("Watermark alignment has paused");
  await lab.set("cluster.sql.max_drift", "0");
  await expect(lab.editor).not.toContainText("alignment");
  await expect(lab.metric("diagnosis")).not.toContainText("alignment");
});

test("a backlog changes what a processing-time join matches", async ({ lab }) => {
  await lab.openLinkTo("backlog-replay");
  const replayed = await lab.number("matched");
  await lab.set("tables.orders.backlog.length", "0");
  await lab.set("tables.payments.backlog.length", "0");
  expect(await lab.number("matched")).toBeLessThan(replayed * 0.85);
});

test("a crash repeats rows, unless the sink has transactions", async ({ lab }) => {
  await lab.openLinkTo("crash-and-restore");
  expect(await lab.number("repeated")).toBeGreaterThan(300);
  await expect(lab.page.getByRole("img", { name: /restores checkpoint 3/ })).toBeVisible();
  await choose(lab, "cluster.sql.guarantee", "Exactly once (transactions)");
  await expect(lab.metric("repeated")).toHaveText("0");
  await expect(chart(lab, "Rows at the sink")).toContainText("Not yet committed");
});

test("a keyed sink absorbs the repeated rows", async ({ lab }) => {
  await lab.openLinkTo("keyed-sink");
  expect(await lab.number("repeated")).toBeGreaterThan(300);
  await expect(lab.metric("diagnosis")).toContainText("overwrite its first copy");
});

test("incremental checkpoints end the restart loop", async ({ lab }) => {
  await lab.openLinkTo("restart-loop");
  await expect(lab.metric("diagnosis")).toContainText("a checkpoint did not complete within 10 min");
  await choose(lab, "cluster.sql.incremental", "On");
  await expect(lab.page.getByRole("group", { name: "Restarts" })).toHaveCount(0);
});

test("a checkpoint that is still running at the end does not look completed", async ({ lab, page }) => {
  await lab.openLinkTo("restart-loop");
  const last = page.getByRole("group", { name: "Checkpoints" }).getByRole("img").last();
  await expect(last).toHaveAccessibleName(/still running/);
  await expect(last).toHaveCSS("border-top-style", "dashed");
  await expect(page.getByRole("img", { name: /^Checkpoint 1:.*barriers/ })).toHaveCSS("border-top-style", "none");
});

test("incidents go where the cursor is, and switching the cluster off gives Flink's result again", async ({ lab }) => {
  await lab.openLinkTo("choosing-the-bound");
  const { digest } = await lab.figures();
  await lab.tab("Cluster");
  await lab.slide(lab.page.getByRole("slider", { name: "Moment" }), 0.2);
  const time = await lab.metric("clock").innerText();
  await addIncident(lab, "A crash, with checkpoints turned on");
  await lab.press("Go to the end");
  await expect(lab.metric("diagnosis")).toContainText(`The job restarted at ${time}`);
  await lab.page.getByRole("checkbox", { name: "Work takes time" }).click();
  await lab.settled();
  expect((await lab.figures()).digest).toBe(digest);
  await addIncident(lab, "An outage of one partition of payments");
  await expect(lab.page.getByRole("img", { name: /partition 0 of payments is down/ })).toBeVisible();
  await expect(lab.metric("diagnosis")).toContainText("payments holds the watermark");
});

test("a recommendation comes with its bad day, and its TTL outlasts it", async ({ lab }) => {
  await lab.openLinkTo("retractions");
  await lab.tab("Tune");
  await lab.button("Recommend").click();
  const table = lab.page.getByRole("group", { name: "On a bad day" });
  await expect(table.getByRole("rowheader")).toHaveCount(5, { timeout: 120_000 });
  await expect(table.getByRole("row", { name: /stalls for 30 minutes/ })).toContainText("100%");
  await expect(table).not.toContainText("misses the goal");
});
