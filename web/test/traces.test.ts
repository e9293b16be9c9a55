import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { after, test } from "node:test";
import { assertSound, browser, region, shows, visit } from "./browser";
import { CULPRIT } from "./service";

const folder = mkdtempSync(`${tmpdir()}/culprit-`);
const culprit = (...words: string[]) =>
  execFileSync(CULPRIT, [...words, "--store", `${folder}/store.db`], { encoding: "utf8" });

after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

test("a stored incident charts where the added time went, and links to its traces", () => {
  const found = culprit(
    "diagnose",
    "../examples/checkout/spans.jsonl.xz",
    '--slo=span_service_latency_p50_seconds{service="web"} < 200ms',
    "--trace-url=https://traces.example/{trace_id}",
    "--json",
  );
  const [{ id, added_time }] = JSON.parse(found).incidents;
  culprit("incidents", id, "--html", `${folder}/report.html`);
  return visit(`file://${folder}/report.html`, async (page) => {
    const panel = region(page, "Where the added time went");
    await shows(panel, /more per request, .* between checkout and payments/);
    const slow = added_time.incident_trace.id;
    const link = await panel.getByRole("link", { name: slow }).getAttribute("href");
    assert.equal(link, `https://traces.example/${slow}`);
    const call = panel.locator(".trace").first().locator("li", { hasText: "payments" });
    const [gap, served] = await call
      .locator(".lane > span")
      .evaluateAll((bars) => bars.map((bar) => bar.getBoundingClientRect().width));
    assert.ok(gap && served && gap > 5 * served);
    await assertSound(page, "traces");
  });
});
