import { execFileSync } from 'node:child_process';
import { chromium } from 'playwright-core';
import { afterAll, expect, onTestFinished } from 'vitest';
import { API_TOKEN } from '../e2e/support/world.ts';
import { hasPrograms } from '../support/programs.ts';

export const hasChromium = hasPrograms('chromium');

/** If the page ever took this for HTML, it would have an element with this id, and break its policy. */
export const MARKUP = '<img id="injected" src=x onerror=alert(1)>';

export const PHONE = { viewport: { width: 390, height: 800 }, hasTouch: true, isMobile: true };

let browser = null;
afterAll(async () => (await browser)?.close());

/**
 * A page that may ask nothing of anyone but `origin`. The test fails if it tries, if it breaks its content security
 * policy or logs an error, or if `MARKUP` ever becomes an element. `expected` matches errors that the test causes.
 */
export async function openPage(origin, { expected = /$^/, ...options } = {}) {
  browser ??= chromium.launch({
    executablePath: execFileSync('sh', ['-c', 'command -v chromium'], { encoding: 'utf8' }).trim(),
    args: ['--disable-gpu', '--disable-quic'],
  });
  const context = await (await browser).newContext({ viewport: { width: 1440, height: 900 }, ...options });
  context.setDefaultTimeout(45_000);
  const faults = [];
  await context.route(
    (url) => !url.href.startsWith(origin),
    (route) => {
      faults.push(`It asked for ${route.request().url()}`);
      return route.abort();
    },
  );
  await context.addInitScript(() => {
    const look = () => document.getElementById('injected') && console.error('Markup became an element.');
    new MutationObserver(look).observe(document, { subtree: true, childList: true });
  });
  const page = await context.newPage();
  // Chromium logs each violation of the policy as an error.
  page.on('console', (message) => message.type() === 'error' && faults.push(message.text()));
  page.on('pageerror', (error) => faults.push(error.stack));
  onTestFinished(async () => {
    await context.close();
    expect(faults.filter((fault) => !expected.test(fault))).toEqual([]);
  });
  return page;
}

/** Opens the link that Drover prints when it starts. */
export async function signedIn(world, options) {
  const page = await openPage(world.origin(), options);
  await page.goto(`${world.origin()}/?token=${API_TOKEN}`);
  return page;
}

export const button = (within, name) => within.getByRole('button', { name, exact: true });
export const region = (within, name) => within.getByRole('region', { name, exact: true });
export const sees = (within, text) => within.getByText(text).first().waitFor();
