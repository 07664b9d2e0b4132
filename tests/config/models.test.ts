import { expect, test } from 'vitest';
import { loadClean, onlyError } from './workflow-files.ts';

const CLAUDE = 'claude: { name: c, api: messages }';
const withModels = (...models) => `models: { ${models.join(', ')} }`;

test.each([
  ['base_url: "https://api.anthropic.com/v1"', 'messages', { ref: '$ANTHROPIC_API_KEY' }],
  ['api: messages', 'messages', { ref: '$ANTHROPIC_API_KEY' }],
  ['base_url: "https://api.anthropic.com.example.com/v1"', 'chat', null],
  ['base_url: "https://llm.example.com/v1", api: messages', 'messages', null],
])("Anthropic's API and key are the defaults only at Anthropic: %s", async (keys, api, apiKey) => {
  const { settings } = await loadClean(withModels(`other: { name: m, ${keys} }`));
  expect(settings.models.other).toMatchObject({ api, apiKey });
});

test.each([
  [['a: { name: m, fallback: A }'], 'models.a.fallback: A model cannot be its own fallback'],
  [['a: { name: m, escalation: a }'], 'models.a.escalation: A model cannot be its own escalation'],
  [['a: { name: m, fallback: claude }', CLAUDE], 'cannot switch to a model with "api: messages"'],
  [['a: { name: m, escalation: nope }'], '"nope" is not a key of models'],
])('a route that cannot be followed is refused: %s', async (models, words) => {
  expect(await onlyError(withModels(...models))).toContain(words);
});

test('two models may fall back on each other, but not escalate to each other', async () => {
  const linkedBy = (key) => withModels(`a: { name: m, ${key}: b }`, `b: { name: n, ${key}: a }`);
  expect((await loadClean(linkedBy('fallback'))).settings.models.a.fallback).toBe('b');
  expect(await onlyError(linkedBy('escalation'))).toContain('Escalation from "a" leads back to it');
});
