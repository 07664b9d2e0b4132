import type { Script, ScriptReply } from '../scripted-model/server.ts';
import { ANSWER, BUG, QUESTION, REVIEW, REVIEWED } from './cards.ts';

export const SCRIPTED_MODEL = 'scripted-model';

const LABEL = '[Scripted model]';

function call(name: string, input: object): ScriptReply {
  return { calls: [{ name, arguments: input }] };
}

function finish(summary: string, more: object = {}): ScriptReply {
  return call('finish', { summary: `${LABEL} ${summary}`, ...more });
}

function testFile(name: string, file: string, assertion: string): string {
  return `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { ${name} } from '../src/${file}.js';

test('${name}', () => ${assertion});
`;
}

const runTests = call('bash', { command: 'npm test' });
const showChange = call('bash', { command: 'git status --short' });

/** Each scene begins with a message that holds its cue. Its steps are the replies to that message, in order. */
const SCENES: { cue: string; steps(message: string): ScriptReply[] }[] = [
  {
    cue: BUG.description,
    steps: () => [
      runTests,
      call('read', { path: 'src/slug.js' }),
      call('edit', {
        path: 'src/slug.js',
        old: "  return title.toLowerCase().replaceAll(' ', '-');",
        new: "  const plain = title.normalize('NFKD').replace(/\\p{M}/gu, '').toLowerCase();\n  return (plain.match(/[a-z0-9]+/g) ?? []).join('-');",
      }),
      runTests,
      finish('`slug` now strips accents, and keeps only letters and digits.', {
        title: 'Drop punctuation and accents from slugs',
      }),
    ],
  },
  {
    cue: QUESTION.description,
    steps: () => [call('ask', { question: `${LABEL} Should distances be in kilometres or in miles?` })],
  },
  {
    cue: ANSWER,
    steps: () => [
      call('write', {
        path: 'src/distance.js',
        content: "export function formatDistance(metres) {\n  return (metres / 1000).toFixed(1).concat(' km');\n}\n",
      }),
      call('write', {
        path: 'test/distance.test.js',
        content: testFile('formatDistance', 'distance', "assert.equal(formatDistance(12340), '12.3 km')"),
      }),
      runTests,
      finish('Added `formatDistance`, in kilometres as you asked.'),
    ],
  },
  {
    cue: REVIEWED.description,
    steps: () => [
      call('write', {
        path: 'src/pace.js',
        content: 'export function pace(minutes, kilometres) {\n  return minutes / kilometres;\n}\n',
      }),
      call('write', { path: 'test/pace.test.js', content: testFile('pace', 'pace', 'assert.equal(pace(60, 4), 15)') }),
      runTests,
      finish('Added `pace`, with a test.'),
    ],
  },
  {
    cue: REVIEW.comments.map(({ body }) => body).join(),
    steps: (message) => [
      call('edit', {
        path: 'src/pace.js',
        old: '  return',
        new: "  if (kilometres === 0) throw new RangeError('The distance may not be 0.');\n  return",
      }),
      runTests,
      finish('`pace` refuses a distance of 0.', {
        title: 'Refuse a distance of 0 in pace',
        replies: [{ thread: /\(thread (\S+)\)/.exec(message)?.[1], body: `${LABEL} It throws a RangeError now.` }],
      }),
    ],
  },
];

const DECLINE = finish('I only follow a script, and have none for this. Set OPENAI_API_KEY to use a real model.');

/** Plays the demo's cards, and declines anything else. */
export const demoScript: Script = ({ messages }) => {
  const sceneOf = (text: string) => SCENES.find(({ cue }) => text.includes(cue));
  const start = messages.findLastIndex((message) => message.role === 'user' && sceneOf(message.text));
  const opening = messages[start];
  if (opening?.role !== 'user') return DECLINE;
  const taken = messages.slice(start).filter(({ role }) => role === 'assistant').length;
  const steps = sceneOf(opening.text)?.steps(opening.text) ?? [];
  // Asked to check its work, it looks at the change and hands it in again.
  return [...steps, showChange, steps.at(-1)][taken] ?? DECLINE;
};
