import { expect, it } from 'vitest';
import { externalAgent } from '../../../../workers/agents/external/agent.ts';
import { openTask } from '../task.ts';

const clock = { now: Date.now, awake: () => Math.round(performance.now()) };

/** An agent that cannot be steered and has no memory. Each of `turns` is given a way to call a tool and to comment. */
async function drive(...turns) {
  const task = await openTask({ agent: { kind: 'command' }, models: { default: { script: [] } } });
  const prompts = [];
  const open = async ({ tools }) => ({
    sessionId: null,
    async prompt({ text }) {
      await turns[prompts.push(text) - 1]((name, input) => tools.use(name, JSON.stringify(input)), task.comment);
      return 'Last words.';
    },
  });
  const session = await task.session();
  const end = await externalAgent({ adapter: { memory: null, open }, clock }).work(session);
  return { end, prompts, session };
}

it('takes another turn for a program that is answered with a comment, and just exits', async () => {
  const { end, prompts } = await drive(
    (use, comment) => comment('Make it blue.').then(() => use('finish', { summary: 'Red.' })),
    (use) => use('finish', { summary: 'Blue.' }),
  );
  expect(end).toMatchObject({ report: { summary: 'Blue.' } });
  expect(prompts[1]).toContain('Make it blue.');
});

it('takes a second finish to show that the comment was read', async () => {
  const { end } = await drive(async (use, comment) => {
    await comment('Make it blue.');
    await use('finish', { summary: 'Red.' });
    await use('finish', { summary: 'Blue.' });
  });
  expect(end).toMatchObject({ report: { summary: 'Blue.' } });
});

it('posts a question that it has said is posted, and leaves a later comment for the next run', async () => {
  const { end, session } = await drive(
    (use, comment) => use('ask', { question: 'Which?' }).then(() => comment('By the way.')),
    () => {},
  );
  expect(end).toMatchObject({ kind: 'asked', question: 'Which?' });
  expect(await session.hasNotes()).toBe(true);
});
