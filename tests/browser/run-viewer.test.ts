import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { describe, expect, it } from 'vitest';
import { traceFile } from '../../services/web/trace-file.ts';
import { scratchDir } from '../support/scratch.ts';
import { until } from '../support/until.ts';
import { button, hasChromium, MARKUP, openPage, region, sees } from './support.ts';

const PREPARED = ['prepared', { base: 'main', base_sha: 'a'.repeat(40), hosts: [], ms: 900 }];

function turn(number, output = `Output ${number}`, thread = undefined) {
  const call = { id: `call-${number}`, name: 'bash', arguments: JSON.stringify({ command: `make part-${number}` }) };
  const message = { role: 'assistant', text: '', tool_calls: [call] };
  const usage = { input_tokens: 900, cached_tokens: 0, output_tokens: 100 };
  return [
    ['model_call', { model: 'scripted', message, truncated: false, usage, usd: 0.01, ms: 700, thread }],
    ['tool_call', { call_id: call.id, name: 'bash', output, is_error: false, ms: 300, thread }],
  ];
}

async function openTrace(journal, fragment = '') {
  const events = journal.map(([type, data], at) => ({ seq: at + 1, at: new Date(at * 500).toISOString(), type, data }));
  const path = join(scratchDir(), 'trace.html');
  writeFileSync(path, await traceFile({ identifier: 'APP-1', title: 'Greet', runs: [{ id: 'run-1', events }] }));
  const page = await openPage(pathToFileURL(path).href);
  await page.goto(pathToFileURL(path).href + fragment);
  const rows = page.getByRole('listbox').getByRole('option');
  return { page, rows, selected: page.getByRole('listbox').getByRole('option', { selected: true }) };
}

describe.skipIf(!hasChromium)('the run viewer', () => {
  it('draws only what is in sight of 5,000 steps, and searches and links to them all', async () => {
    const turns = Array.from({ length: 2500 }, (_, at) =>
      turn(at + 1, at === 99 ? 'A \x1b[1mneedle\x1b[0m (1)' : undefined),
    );
    const { page, rows, selected } = await openTrace(turns.flat(), '#step=3000');
    await sees(selected, 'make part-1500');
    await sees(region(page, 'Step'), 'Output 1500');
    expect(await rows.count()).toBeLessThan(60);
    expect(await page.locator('.run-totals dd').allTextContents()).toEqual(['5,000', '41m 40s', '2.5M', '$25.00']);

    await page.keyboard.press('j');
    await until(() => page.url().endsWith('#step=3001'));
    await page.getByRole('listbox').evaluate((list) => list.scrollTo(0, list.scrollHeight));
    await sees(rows, 'make part-2500');

    await page.keyboard.press('/');
    await page.keyboard.type('a NEEDLE (');
    await sees(page, '1 of 5,000');
    await sees(selected, 'make part-100');
    expect(await page.locator('.ansi-bold').textContent()).toBe('needle');
  });

  it('marks what befell the run, and shows an event of an unknown type or shape plainly', async () => {
    const { page, rows } = await openTrace([
      PREPARED,
      ...turn(1, `</script><!--<script>${MARKUP}`),
      ['note', { from: 'person', text: 'Be brief' }],
      ['ruling', { key: 'commands', pattern: 'git push*', result: 'denied', subject: 'git push' }],
      ['network', { by: 'agent', reached: [], refused: ['example.com'] }],
      ['compacted', { summary: 'So far', kept_replies: 2 }],
      ['model_switch', { from: 'default', to: 'large', reason: 'escalation' }],
      ...turn(2, 'Found it', 'call-1'),
      ['reported', { thread: 'call-1', text: 'All found' }],
      PREPARED,
      ['brand_new', { answer: 42 }],
      ['tool_call', { name: 7, diff: {} }],
    ]);
    await sees(region(page, 'Step'), '"name": 7');
    await sees(rows.filter({ hasText: 'Brand new' }), '{"answer":42}');
    await sees(rows.filter({ hasText: 'make part-2' }), 'Sub-agent 1');
    await rows.filter({ hasText: 'make part-1' }).click();
    await sees(region(page, 'Step'), `</script><!--<script>${MARKUP}`);

    await button(page, 'Marked').click();
    await sees(page, '7 of 14');
    const labels = ['Steering', 'Refused', 'Refused', 'Compacted', 'Model switch', 'Reported', 'Resumed'];
    expect(await rows.locator('.step-label').allTextContents()).toEqual(labels);
  });

  it('renders Markdown, but no HTML, no image, and no link except to the web or mail', async () => {
    const text = [
      `**Bold** &lt;b&gt; \`a &amp; b\` ${MARKUP}`,
      '[a](javascript:alert(1)) [b](JaVa&#115;cript:alert(1)) [c](data:text/html,x) [d](/api/v1/state) [e](//example.com)',
      '[web](https://example.com/?a&amp;b) <mailto:a@example.com> ![picture](https://example.com/a.png)',
      `<div>${MARKUP}</div>`,
      '| Head |\n|---|\n| Cell |',
      '- [x] Ticked',
    ].join('\n\n');
    const { page } = await openTrace([['instruction', { text }]]);
    const prose = page.locator('.prose');
    expect(await prose.locator('p').first().textContent()).toBe(`Bold <b> a &amp; b ${MARKUP}`);
    expect(await prose.locator('a').evaluateAll((links) => links.map(({ href }) => href))).toEqual([
      'https://example.com/?a&b',
      'mailto:a@example.com',
      'https://example.com/a.png',
    ]);
    expect(await prose.locator('strong, th, td, li').allTextContents()).toEqual(['Bold', 'Head', 'Cell', 'Ticked']);
    await sees(prose, `<div>${MARKUP}</div>`);
    expect(await prose.locator('img, div').count()).toBe(0);
  });
});
