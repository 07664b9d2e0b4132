import { expect, it } from 'vitest';
import { bash, call, finish, newsIn, textOf, together, write } from '../../e2e/support/model.ts';
import { FINISHED, inOrder, openTask, TASK } from './task.ts';

const LINES = Array.from({ length: 3_000 }, (_, line) => `Line ${line + 1} of a file that is long.\n`).join('');
const files = { 'long.txt': LINES };
const readPage = (page, limit = 40) => call('read', { path: 'long.txt', offset: page, limit });

const isSummary = ({ tools }) => tools.length === 0;
const tokensIn = ({ body }) => JSON.stringify(body).length / 3.5;
const TOO_LONG = { status: 400, code: 'context_length_exceeded', message: 'Too much.' };

/** A model that reads `pages` pages and finishes, writes summaries, and refuses what does not fit in `window`. */
function reader({ pages, window = Infinity, refusal = TOO_LONG, summary = { text: 'I read.' }, onPage = () => {} }) {
  let page = 0;
  const script = async (request) => {
    if (tokensIn(request) > window) {
      script.refused++;
      return refusal;
    }
    if (isSummary(request)) return summary;
    await onPage(++page);
    return page > pages ? finish() : readPage(page);
  };
  return Object.assign(script, { refused: 0 });
}

/** The requests that do not merely add to the one before. */
function rewrites(requests) {
  const prefix = ({ body }, length) => JSON.stringify([body.tools, body.messages.slice(0, length)]);
  return requests.slice(1).filter((request, index) => {
    const { length } = requests[index].body.messages;
    return prefix(request, length) !== prefix(requests[index], length);
  });
}

it('keeps a run of 500 steps within its window, with the task and every comment word for word', async () => {
  const comments = [];
  async function onPage(page) {
    if (page % 60 === 5) await task.comment(comments[comments.push(`Comment ${page}: keep\n  "this" <as it is>.`) - 1]);
  }
  const script = reader({ pages: 250, window: 24_000, onPage });
  const task = await openTask({ files, models: { default: { script, contextWindow: 24_000 } } });
  expect(await task.work()).toMatchObject(FINISHED);

  expect(script.refused).toBe(0);
  expect(await task.recorded('tool_call')).toHaveLength(251);
  const working = task.requests.default.filter((request) => !isSummary(request));
  const said = working.at(-1).messages.flatMap(({ role, text }) => (role === 'user' ? text : []));
  expect(said.filter((text) => !text.includes('<summary>\nI read.'))).toEqual([TASK, ...comments]);
  const compactions = await task.recorded('compacted');
  expect(compactions.length).toBeGreaterThan(5);
  expect(compactions.length).toBeLessThan(25);
  expect(rewrites(working)).toHaveLength(compactions.length);
});

it('has a small model with a smaller window summarise in pieces, and loses no step to a crash anywhere', async () => {
  let notes = 0;
  const small = (request) => (tokensIn(request) > 4_000 ? TOO_LONG : { text: `Notes ${++notes}.` });
  const task = await openTask({
    files,
    models: {
      default: { script: reader({ pages: 24 }), contextWindow: 16_000 },
      small: { script: small, contextWindow: 4_000 },
    },
  });
  expect(await task.workThroughCrashes()).toMatchObject(FINISHED);

  const [pieces, compactions] = [task.requests.small.map(textOf), await task.recorded('compacted')];
  expect(compactions.map(({ summary }) => summary)).toEqual(pieces.map((_, index) => `Notes ${index + 1}.`));
  expect(compactions[0].isPartial).toBe(true);
  expect(pieces[1]).toMatch(/widget spin.*Notes 1\./s);
  const last = task.requests.default.at(-1);
  expect(textOf(last)).toContain(`Notes ${notes}.`);
  const pagesSeen = [...pieces, JSON.stringify(last.messages).replaceAll('\\', '')].join().match(/(?<="offset":)\d+/g);
  expect(pagesSeen.map(Number)).toEqual(Array.from({ length: 24 }, (_, index) => index + 1));
  expect(task.requests.default).toHaveLength(25);
  expect(rewrites(task.requests.default)).toHaveLength(compactions.filter(({ isPartial }) => !isPartial).length);
});

it.each([
  ['says so', TOO_LONG],
  ['says nothing', { status: 400, message: '' }],
])('compacts and goes on when a provider with an unknown window refuses a request and %s', async (_, refusal) => {
  const script = reader({ pages: 60, window: 14_000, refusal });
  const task = await openTask({ files, models: { default: { script } } });
  expect(await task.work()).toMatchObject(FINISHED);
  expect(script.refused).toBe(1);
  expect((await task.recorded('compacted')).length).toBeGreaterThan(1);
});

it('compacts before 128,000 tokens where the window is not known', async () => {
  const replies = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11].map((page) => readPage(page, 2_000));
  const next = inOrder(...replies, finish());
  const script = (request) => (isSummary(request) ? { text: 'I read.' } : next());
  const task = await openTask({ files, models: { default: { script } } });
  expect(await task.work()).toMatchObject(FINISHED);
  expect(Math.max(...task.requests.default.map(tokensIn))).toBeLessThan(100_000);
  expect(await task.recorded('compacted')).not.toEqual([]);
});

it('cuts a result, and drops a call, that would fill the window by itself', async () => {
  const next = inOrder(together(readPage(1, 2_000), bash('echo short')), write('big.txt', LINES), finish());
  const script = (request) =>
    tokensIn(request) > 12_000 ? TOO_LONG : isSummary(request) ? { text: 'I wrote.' } : next();
  const task = await openTask({ files, models: { default: { script, contextWindow: 12_000 } } });
  expect(await task.work()).toMatchObject(FINISHED);
  const [, second, , last] = task.requests.default;
  expect(newsIn(second)).toMatch(/^Line 1 of.*left out.*cut to fit your context window.*\nshort$/s);
  expect(last.messages.map(({ text }) => text)).toEqual([TASK, expect.stringContaining('I wrote.')]);
  expect(await task.recorded('overflowed')).toEqual([]);
});

it.each([
  ['the main model writes it if the small one refuses', { text: 'I read.' }, 'I read.'],
  ['a list of the calls stands in if it is empty', { text: ' ' }, '- read {"path":"long.txt","offset":1,'],
  ['a list of the calls stands in if both refuse', { status: 422, message: 'No.' }, '- read {"path":"long.txt"'],
])('a summary that fails does not end the run: %s', async (_, summary, expected) => {
  const task = await openTask({
    files,
    models: {
      default: { script: reader({ pages: 20, summary }), contextWindow: 16_000 },
      small: { script: () => ({ status: 401, message: 'Who?' }) },
    },
  });
  expect(await task.work()).toMatchObject(FINISHED);
  expect((await task.recorded('compacted'))[0].summary).toContain(expected);
  expect((await task.recorded('warning'))[0]).toMatchObject({
    code: 'summary_failed',
    text: expect.stringContaining('valid key'),
  });
});

it.each([
  ['the task alone fills the window', { contextWindow: 8_000 }, /leaves no room.*`models.default.context_window`/],
  ['the provider refuses even the first request', { script: () => TOO_LONG }, /outgrew the context window/],
])('says what to do when %s', async (_, settings, words) => {
  const task = await openTask({ instruction: LINES, models: { default: { script: [], ...settings } } });
  const { failure } = await task.work();
  expect(`${failure.code} ${failure.message} ${failure.fix}`).toMatch(words);
  expect(await task.recorded('compacted')).toEqual([]);
});

it('notices a server that counts far less than it was sent, and names that as the cause of a stall', async () => {
  const counting = (input, reply) => ({ ...reply, usage: { input, output: 9 } });
  const chat = counting(2_048, { text: 'What was I doing?' });
  const script = [readPage(1, 2_000), chat, chat, chat];
  const task = await openTask({ files, models: { default: { script } } });
  const { failure } = await task.work();
  expect(failure.fix).toMatch(/counted 2,048.*OLLAMA_CONTEXT_LENGTH.*`models.default.context_window`/);
  expect(await task.recorded('warning')).toMatchObject([{ code: 'input_truncated' }]);
  expect((await task.progress()).warnings).toEqual([expect.stringContaining('counted 2,048')]);
});

it("goes by the provider's count where that is higher, as it is with hidden reasoning", async () => {
  const pages = reader({ pages: 20 });
  let calls = 0;
  const script = async (request) => ({
    ...(await pages(request)),
    usage: { input: ++calls === 18 ? 19_000 : 9_000, output: 1 },
  });
  const task = await openTask({ files, models: { default: { script, contextWindow: 20_000 } } });
  expect(await task.work()).toMatchObject(FINISHED);
  expect(task.requests.default.findIndex(isSummary)).toBe(18);
});
