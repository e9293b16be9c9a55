// Chromium, and what must hold of every page.
import assert from "node:assert/strict";
import axe from "axe-core";
import { type BrowserContextOptions, chromium, type Locator, type Page } from "playwright-core";

/** For anything that is awaited: only a fault takes that long, however busy the machine. */
const PATIENCE_MS = Number(process.env.PATIENCE_MS ?? 120_000);

export const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM,
  timeout: PATIENCE_MS,
});

const DESKTOP = { width: 1440, height: 900 };
export const PHONE = { width: 360, height: 740 };

/** Fails `use` if the page logs an error, or asks for anything that is not under `url`. */
export async function visit(
  url: string,
  use: (page: Page, faults: string[]) => Promise<void>,
  options: BrowserContextOptions = {},
) {
  const page = await browser.newPage({ viewport: DESKTOP, ...options });
  page.setDefaultTimeout(PATIENCE_MS);
  const [own = url] = url.split("#");
  const faults: string[] = [];
  page.on("pageerror", (error) => faults.push(String(error.stack)));
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on("request", (request) => request.url().startsWith(own) || faults.push(request.url()));
  // As in a background tab, so that no refresh replaces an element under a test's hands.
  await page.addInitScript(() =>
    Object.defineProperty(document, "hidden", { value: true, configurable: true }),
  );
  await page.clock.install();
  try {
    await page.goto(url);
    await use(page, faults);
  } finally {
    await page.close();
    assert.deepEqual(faults, []);
  }
}

/** Takes away the faults that the test brought about; there must be some. */
export function expectFaults(faults: string[], expected: RegExp) {
  assert.notEqual(faults.length, 0);
  for (const fault of faults.splice(0)) {
    assert.match(fault, expected);
  }
}

/** Lets the page refresh once. */
export async function refresh(page: Page) {
  await page.clock.fastForward("00:16");
  await page.evaluate(() => {
    Reflect.deleteProperty(document, "hidden");
    document.dispatchEvent(new Event("visibilitychange"));
    Object.defineProperty(document, "hidden", { value: true, configurable: true });
  });
}

export const button = (page: Page, name: string) => page.getByRole("button", { name });

/** Waits until it holds the text. */
export const shows = (place: Locator, text: string | RegExp) =>
  place.filter({ hasText: text }).first().waitFor();

export const region = (page: Page, name: string) => page.getByRole("region", { name, exact: true });

const nextFrame = (page: Page) => page.evaluate(() => new Promise(requestAnimationFrame));

async function assertAccessible(page: Page) {
  await page.evaluate(`window.axe || (() => { ${axe.source} })()`);
  const { violations }: axe.AxeResults = await page.evaluate(
    `axe.run({ runOnly: ["wcag2a", "wcag2aa"], resultTypes: ["violations"], preload: false })`,
  );
  assert.deepEqual(
    violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`)),
    [],
  );
}

async function photograph(page: Page, name: string) {
  if (process.env.SCREENSHOTS) {
    await page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}.png`, fullPage: true });
  }
}

/** No text became an element; and light, dark and on a phone, it is accessible and fits. */
export async function assertSound(page: Page, name: string) {
  assert.equal(
    await page.locator("img, [onload], [onerror], main script, [href^=javascript]").count(),
    0,
  );
  await assertAccessible(page);
  await photograph(page, `${name}-light`);
  await page.emulateMedia({ colorScheme: "dark" });
  await page.locator("[data-theme=dark]").waitFor();
  await photograph(page, `${name}-dark`);
  await page.setViewportSize(PHONE);
  await nextFrame(page);
  await assertAccessible(page);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), PHONE.width);
  await photograph(page, `${name}-phone`);
  await page.emulateMedia({ colorScheme: "light" });
  await page.setViewportSize(DESKTOP);
  await nextFrame(page);
}

/** The text that each chart draws, after the page is loaded afresh. */
export async function chartLabels(page: Page, charts: Locator) {
  await page.addInitScript(() => {
    const { fillText } = CanvasRenderingContext2D.prototype;
    CanvasRenderingContext2D.prototype.fillText = function (text, ...place) {
      this.canvas.dataset.labels = `${this.canvas.dataset.labels ?? ""}${text}|`;
      fillText.call(this, text, ...place);
    };
  });
  await page.reload();
  await charts.first().locator("canvas[data-labels]").waitFor();
  const texts = await charts
    .locator("canvas[data-labels]")
    .evaluateAll((canvases) => canvases.map(({ dataset }) => dataset.labels ?? ""));
  return texts.map((text) => [...new Set(text.split("|"))]);
}

/** Presses Tab until it has the focus. */
export async function tabTo(target: Locator) {
  await target.waitFor();
  for (let presses = 0; presses < 60; presses++) {
    await target.page().keyboard.press("Tab");
    if (await target.evaluate((element) => element === document.activeElement)) {
      return;
    }
  }
  assert.fail(`Tab does not reach ${target}`);
}

/** The point of a chart that lies this share of the way along its time axis. */
export async function pointOn(chart: Locator, share: number): Promise<[number, number]> {
  const area = chart.locator(".u-over");
  await area.scrollIntoViewIfNeeded();
  const box = await area.boundingBox();
  assert(box);
  return [box.x + share * box.width, box.y + box.height / 2];
}
