import fc from 'fast-check';
import { expect, it } from 'vitest';
import { SUMMARY_THREAD } from '../../../core/run/journal.ts';
import { estimateTokens } from '../../../core/run/tokens.ts';
import { askModel } from '../../../workers/agents/builtin/ask-model.ts';
import { mainThread } from '../../../workers/agents/builtin/conversation.ts';

const text = (longest) =>
  fc.tuple(fc.constantFrom('word ', '漢字', '"\n', '🙂'), fc.nat(longest)).map(([piece, times]) => piece.repeat(times));
const anySize = fc.oneof({ weight: 4, arbitrary: text(300) }, { weight: 1, arbitrary: text(20_000) });

const turn = fc.record({
  written: anySize,
  outputs: fc.array(anySize, { maxLength: 4 }),
  comment: fc.option(text(20), { freq: 2 }),
  rejection: fc.option(anySize, { freq: 2 }),
  summary: anySize,
  windows: fc.record({ main: fc.integer({ min: 5_000, max: 30_000 }), small: fc.integer({ min: 2_000, max: 30_000 }) }),
});

it('sends no request past its window, parts no call from its result and loses no comment, in any history', async () => {
  const property = fc.asyncProperty(fc.array(turn, { minLength: 4, maxLength: 14 }), async (turns) => {
    const entries = [{ type: 'instruction', data: { text: 'The task.' } }];
    const add = (type, data) => entries.push({ type, data });
    const comments = [];

    for (const [index, { written, outputs, comment, rejection, summary, windows }] of turns.entries()) {
      let sent = null;
      async function callModel({ role, isSummary, promptFor }) {
        const prompt = await promptFor({ name: role, contextWindow: windows[role] }, { used: role });
        if (!prompt) return null;
        expect(estimateTokens([prompt.system, prompt.messages])).toBeLessThan(windows[role] * 0.8);
        if (isSummary)
          entries.push(
            { type: 'model_call', data: { thread: SUMMARY_THREAD } },
            ...prompt.eventsFor({ message: { text: summary } }),
          );
        else sent = prompt.messages;
        return null;
      }
      const spec = { models: { small: { api: 'chat' } } };
      const record = async (event) => entries.push(event);
      const session = { spec, entries, runEntries: entries, callModel, record, takeNotes: async () => {} };
      const thread = { session, role: 'main', system: '', toolbox: { definitions: [] }, ownOf: mainThread };
      for (let tries = 0; !sent; tries++) {
        expect(tries).toBeLessThanOrEqual(index + 1);
        expect(await askModel(thread)).toBeNull();
      }

      expect(sent[0].text).toBe('The task.');
      expect(sent.map((message) => message.text).filter((said) => said?.startsWith('Comment'))).toEqual(comments);
      expect(sent.flatMap(({ callId }) => callId ?? [])).toEqual(
        sent.flatMap(({ toolCalls = [] }) => toolCalls.map(({ id }) => id)),
      );

      const toolCalls = outputs.map((_, at) => ({
        id: `${index}-${at}`,
        name: 'bash',
        arguments: at === 0 ? written : '',
      }));
      add('model_call', { message: { role: 'assistant', text: '', toolCalls }, usage: { inputTokens: 0 } });
      for (const output of outputs) add('tool_call', { output });
      if (rejection !== null) add('rejected', { text: rejection });
      if (comment !== null)
        add('note', { from: 'person', text: comments[comments.push(`Comment ${index}: ${comment}`) - 1] });
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 40, endOnFailure: true });
});
