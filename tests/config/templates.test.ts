import { expect, test } from 'vitest';
import { Refusal } from '../../core/errors.ts';
import { ISSUE, load, loadClean, onlyError } from './workflow-files.ts';

const BARE_ISSUE = { ...ISSUE, description: '', labels: [], url: null, priority: null, blockers: [] };

async function promptFrom(body) {
  return (await loadClean('', { body })).workflow.prompt;
}

test('an empty body states the task', async () => {
  const prompt = await promptFrom('\n \n');
  expect(prompt(ISSUE, null)).toBe('Your task is issue ENG-12: Fix the login\n\nLabels: bug, auth\n\nIt fails.');
  expect(prompt(BARE_ISSUE, 1)).toBe('Your task is issue ENG-12: Fix the login\n\nThe issue has no description.');
});

test("the issue's fields, loops and assignments", async () => {
  const prompt =
    await promptFrom(`{{ issue.id }} {{ issue.url }} {{ issue.state }} {{ issue.priority }} {{ issue.labels[1] }}
{{ issue.created_at }} {{ issue.updated_at | date: "%F %H" }}
{% assign size = issue.title.size %}{% capture again %}run {{ attempt | plus: 1 }}{% endcapture %}{{ size }} {{ again }}
{% for blocker in issue.blocked_by %}{{ forloop.index }}. {{ blocker.identifier }}{% endfor %}`);
  expect(prompt(ISSUE, 2).split('\n')).toEqual([
    'id-12 https://example.com/ENG-12 Ready 2 auth',
    '2026-01-02T00:00:00.000Z 2026-01-03 00',
    '13 run 3',
    '1. ENG-3',
  ]);
});

test('what is absent is false, and prints nothing', async () => {
  const prompt = await promptFrom(
    '{% if attempt %}A{% endif %}{% if issue.description %}D{% endif %}{% if issue.labels.first %}L{% endif %}' +
      '[{{ attempt }}{{ issue.description }}{{ issue.priority }}]',
  );
  expect(prompt(BARE_ISSUE, null)).toBe('[]');
  expect(prompt(ISSUE, 1)).toBe('ADL[1It fails.2]');
});

test("an issue's text is not a template", async () => {
  const title = '{{ nope }} <b> & {% raw';
  expect((await promptFrom('{{ issue.title }}'))({ ...ISSUE, title }, null)).toBe(title);
});

test.each([
  [
    '{% if false %}{{ atempt }}{% endif %}',
    'Unknown variable "atempt". Did you mean "attempt"? Valid choices: issue, attempt.',
  ],
  ['{% if issue.lables contains "a" %}{% endif %}', 'Unknown variable "issue.lables"'],
  ['{% if true %}{% elsif issue.nope %}{% endif %}', 'Unknown variable "issue.nope"'],
  ['{% case issue.nope %}{% when 1 %}{% endcase %}', 'Unknown variable "issue.nope"'],
  ['{{ issue.title | append: slug }}', 'Unknown variable "slug"'],
  ['{{ issue.priority.name }}', '"priority" has no fields'],
  ['{{ issue.constructor }}', 'Unknown variable "issue.constructor"'],
  ['{% for b in issue.blocked_by %}{{ b.identifer }}{% endfor %}', 'Did you mean "identifier"?'],
  ['{% for b in issue.labels %}{% endfor %}{{ b }}', 'Unknown variable "b"'],
  ['{% unless true %}{% assign a = issue.title | shout %}{% endunless %}', 'Unknown filter "shout"'],
  ['{% liquid echo issue.title | shout %}', 'Unknown filter "shout"'],
  ['{% if false %}{% include "package.json" %}{% endif %}', '"include" is not allowed'],
  ['{% render "package.json" %}', '"render" is not allowed'],
  ['{% layout "package.json" %}', '"layout" is not allowed'],
  ['{% if attempt %}', 'not closed'],
  ['{{ issue.title', 'not closed'],
  ['{% iff attempt %}', 'tag "iff" not found'],
])('%s is refused at its line', async (template, expected) => {
  const error = await onlyError('', { body: `\n{{ issue.title }}\n\n${template}` });
  expect(error).toMatch(/^8: error: /);
  expect(error).toContain(expected);
});

test.each(['{% assign i = issue %}{{ i.nope }}', '{% for i in (1..999999999) %}{{ issue.title }}{% endfor %}'])(
  '%s is refused when it is rendered',
  async (template) => {
    const prompt = await promptFrom(template);
    expect(() => prompt(ISSUE, null)).toThrow(Refusal);
  },
);

test('branches and titles have defaults, and can be set', async () => {
  const { workflow } = await loadClean('');
  expect(workflow.branch(ISSUE, 'fix-login')).toBe('drover/eng-12-fix-login');
  expect(workflow.title(ISSUE, 'Fix\nit ')).toBe('Fix it');
  const custom = await loadClean(
    'delivery: { branch: "bot/{{ issue.id }}", title: "[{{ issue.identifier }}] {{ title }}" }',
  );
  expect(custom.workflow.branch(ISSUE, 'x')).toBe('bot/id-12');
  expect(custom.workflow.title(ISSUE, 'Fix it')).toBe('[ENG-12] Fix it');
});

test('branches and titles are strict too', async () => {
  expect(await onlyError('delivery:\n  branch: "{{ title }}"')).toMatch(/^3: error: delivery.branch: .*issue, slug\.$/);
  expect(await onlyError('delivery:\n  title: "{{ title | x }}"')).toMatch(/^3: error: delivery.title: Unknown filter/);
});

test('a prompt or a branch that ignores the issue is pointed out', async () => {
  const { lines } = await load('delivery: { branch: "{{ slug }}" }', { body: 'Be careful.' });
  expect(lines).toEqual([
    expect.stringMatching(/^2: warning: delivery.branch/),
    expect.stringMatching(/^5: warning: The prompt/),
  ]);
});
