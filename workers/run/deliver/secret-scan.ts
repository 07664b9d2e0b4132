/** Looks for secrets in text that is about to be published. */

import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Redact } from '../../../support/redact.ts';

/** Something shaped like a well-known kind of key. `text` is the secret itself, and must never be shown or stored. */
export interface Lookalike {
  kind: string;
  text: string;
}

/** Text is searched in windows so that the worker's other runs get their turns. No secret is as long as the overlap. */
const WINDOW = 256 * 1024;
const OVERLAP = 16 * 1024;
const RULE_PREFIX = '@secretlint/secretlint-rule-';
const AWS_KEY_IDS = { options: { enableIDScanRule: true }, allowMessageIds: ['AWSAccountID'] };

/** Whether the text has a secret that `redact` knows, as it is or anywhere in base64. */
export async function holdsKnownSecret(text: string, redact: Redact): Promise<boolean> {
  for await (const window of windowsOf(text)) {
    // Four characters make three bytes, so whatever is encoded is read right from one of four starting points.
    const letters = window.replace(/[^\w+/-]/g, '');
    const decodings = [0, 1, 2, 3].map((start) => Buffer.from(letters.slice(start), 'base64').toString());
    if ([window, ...decodings].some((reading) => redact(reading) !== reading)) return true;
  }
  return false;
}

/** Some rules go by the name of the file. */
export async function lookalikesIn(text: string, path = 'text'): Promise<Lookalike[]> {
  scanner ??= loadScanner();
  const lint = await scanner;
  const found: Lookalike[] = [];
  for await (const window of windowsOf(text)) {
    for (const { ruleId, range } of await lint(window, path)) {
      found.push({ kind: ruleId.replace(RULE_PREFIX, ''), text: window.slice(...range) });
    }
  }
  return found;
}

let scanner: ReturnType<typeof loadScanner> | undefined;

async function loadScanner() {
  const [{ lintSource }, preset, { secretLintProfiler }] = await Promise.all([
    import('@secretlint/core'),
    import('@secretlint/secretlint-rule-preset-recommend'),
    import('@secretlint/profiler'),
  ]);
  // It would keep a hundred marks for every file, for ever, and search them all for each new one.
  secretLintProfiler.mark = () => {};
  const rules = preset.rules
    // That one lets a comment in the file switch the others off.
    .filter(({ meta }) => meta.id !== `${RULE_PREFIX}filter-comments`)
    .map((rule) => ({ id: rule.meta.id, rule, ...(rule.meta.id === `${RULE_PREFIX}aws` && AWS_KEY_IDS) }));
  return async (content: string, filePath: string) => {
    // With the extension `.p12`, a rule would open the path on this machine.
    const source = { content, filePath, ext: filePath.endsWith('.json') ? '.json' : '', contentType: 'text' } as const;
    return (await lintSource({ source, options: { config: { rules } } })).messages;
  };
}

async function* windowsOf(text: string): AsyncGenerator<string> {
  for (let start = 0; start < text.length; start += WINDOW) {
    yield text.slice(start, start + WINDOW + OVERLAP);
    await nextTurn();
  }
}
