import fc from 'fast-check';
import { marked } from 'marked';
import { describe, expect, it } from 'vitest';
import { markSection, replaceSection } from '../../core/pull-request.ts';
import { evidenceSection, pullRequestBody } from '../../core/text/evidence.ts';
import { clip, codeBlock, codeSpan, inert, inertLine, inertQuote } from '../../core/text/markdown.ts';
import { ISSUE, seeded } from './support/fixtures.ts';

const PIECES = [
  ...[
    '`',
    '`',
    '``',
    '```',
    '~~~',
    '\n',
    '\n',
    '\n\n',
    '\r\n',
    '\r',
    ' ',
    '    ',
    '\t',
    '\\',
    '|',
    '\n|-|-|\n',
    '> ',
    '- ',
    '1. ',
    '# ',
  ],
  ...[
    '*',
    '[',
    ']',
    '](',
    ')',
    '"',
    '!',
    '<',
    '>',
    'a',
    '\u200b',
    '[x]: https://x.example\n',
    'https://x.example/',
    '<https://x.example',
  ],
  ...[
    '<img src=x>',
    '<div>',
    '<!--',
    '-->',
    '![x](https://x.example)',
    '![x]',
    '@bob',
    '&#64;bob',
    'fixes #1',
    '## Summary\n',
  ],
  ...['<!-- drover:start -->', '<!-- drover:end -->'],
];
const untrusted = fc.string({ unit: fc.constantFrom(...PIECES), maxLength: 25, size: 'max' });

function expectHarmless(markdown) {
  const followed = `${markdown}\n\nThe end.`;
  const kinds = marked.walkTokens(marked.lexer(followed), ({ type }) => type);
  expect(kinds.filter((kind) => kind === 'html' || kind === 'image')).toEqual([]);
  const html = marked.parse(followed);
  const prose = html.replace(/<(code|a)\b.*?<\/\1>/gs, ' ');
  expect(prose).not.toMatch(/(\W@|&#64;)bob|\bfixes #1/);
  expect(markdown).not.toContain('<!-- drover');
  expect(html).toMatch(/<p>The end\.<\/p>\n$/);
}

describe('untrusted Markdown', () => {
  it.each([
    ['as blocks', inert],
    ['as a quotation', (text) => inertQuote(text, 100)],
    ['in a line', (text) => `- [ ] Step: ${inertLine(text)}`],
    ['as a code span', (text) => `See ${codeSpan(text)}`],
    ['as a code block', codeBlock],
  ])('%s holds no image, HTML, mention, closing word or marker, and swallows nothing', (_, render) => {
    const examples = [['`a\n` <img src=x> `b`'], ['\t<img src=x>'], ['[a](`) @bob `']];
    fc.assert(
      fc.property(untrusted, (text) => expectHarmless(render(text))),
      { ...seeded(1_000), examples },
    );
  });

  it.each([
    '# Title\n\nSome **bold** text, a [link](https://x.example/@scope/pkg), and a < b.',
    'Use `<div>`, ``a ` <b>`` and `@media`.',
    'Write to me@x.example, or see <https://x.example> and [the docs][1].\n\n[1]: https://x.example',
    '```tsx\n@Component\nconst a = <b>![0]</b>; // fixes #1\n```',
    '1. Run:\n\n   ```html\n   <img src=x> @bob\n   ```\n2. Done',
    '| a | b |\n|---|---|\n| `Map<K>` | 2 |',
  ])('leaves %j as it is', (markdown) => {
    expect(inert(markdown)).toBe(markdown);
  });

  it('reads the same where it is defused', () => {
    const text = 'Fixes #1 for @bob, with a Map<string>.';
    expect(inert(text)).toBe('F\u200bixes #1 for @\u200bbob, with a Map<\u200bstring>.');
  });

  it('is still defused when it is nested too deeply to parse', () => {
    expect(inert(`${'>'.repeat(10_000)} @bob`)).toMatch(/> @\u200bbob$/);
  });

  it('is clipped between characters', () => {
    expect(clip('🙂'.repeat(10), 6)).toBe('🙂\n[… 16 characters left out …]\n🙂');
  });
});

describe("a pull request's body", () => {
  const SECTION = markSection('Ours.');

  it.each([
    [null, SECTION],
    ['- [ ] Tested', `${SECTION}\n\n- [ ] Tested`],
    ['# Type\r\nFix\r\n## Description\r\n\r\nSay why.', `# Type\nFix\n## Description\n\n${SECTION}\n\nSay why.`],
    ['Summary\n---\n\n    code', `Summary\n---\n\n${SECTION}\n\n    code`],
    ['<!--\n## Summary\n-->', `${SECTION}\n\n<!--\n## Summary\n-->`],
    ['~~~\n# What to run\n~~~', `${SECTION}\n\n~~~\n# What to run\n~~~`],
  ])('fills the template %j', (template, body) => {
    expect(pullRequestBody('Ours.', template)).toBe(body);
  });

  it("never grows or loses a person's text, whatever the summary, the title and the template hold", () => {
    const sectionOf = (text, title) => {
      const work = { pushed: { sha: 'abc', summaries: [{ sha: 'abc', text }] }, evidence: null, pull: null };
      return evidenceSection(work, { ...ISSUE, title }, { inputTokens: 1, outputTokens: 1, usd: 1 }, 'mark');
    };
    const sections = fc.array(
      fc.tuple(untrusted, untrusted).map((texts) => sectionOf(...texts)),
      { minLength: 1, maxLength: 3 },
    );
    const property = fc.property(untrusted, sections, (template, updates) => {
      const bodyWith = (section) => `Above.\n${pullRequestBody(section, template)}\nBelow.`;
      expect(updates.reduce(replaceSection, bodyWith('First.'))).toBe(bodyWith(updates.at(-1)));
    });
    fc.assert(property, seeded(500));
  });

  it.each(['    Mine.', 'Mine. <!-- drover:start --> Mine too.', 'Mine. <!-- drover:end --> Mine too.'])(
    'gets the section back once, after %j',
    (body) => expect(['One.', 'Two.', 'Ours.'].reduce(replaceSection, body)).toBe(`${body}\n\n${SECTION}`),
  );
});
